#ifndef TEXMIGRATE_SERVER_INPUT_H
#define TEXMIGRATE_SERVER_INPUT_H

#include "Support/LLVM.h"
#include "llvm/Support/LSP/Transport.h"

namespace texmigrate {

/// Feeds LLVM's transport. Its own reader takes messages of any size and depth,
/// gives no answer to a malformed one, and waits for ever on a client that has
/// died.
class CheckedInput : public llvm::lsp::JSONTransportInput {
public:
  using Complaint =
      std::function<void(llvm::lsp::ErrorCode, const std::string &)>;

  CheckedInput(std::FILE *In, llvm::lsp::JSONStreamStyle Style,
               Complaint Complain);

  /// Ends the input when this process does.
  void watch(int Process);

  /// Of the message that is being handled, which the transport keeps to itself.
  const llvm::json::Value &currentId() const { return Id; }

  bool hasError() const override { return ferror(In); }
  bool isEndOfInput() const override { return ClientIsGone || feof(In); }
  llvm::LogicalResult readStandardMessage(std::string &Json) override;
  llvm::LogicalResult readDelimitedMessage(std::string &Json) override;

private:
  bool waitForInput();
  llvm::LogicalResult check(StringRef Json);

  std::FILE *In;
  Complaint Complain;
  llvm::json::Value Id = nullptr;
  int Client = 0;
  bool ClientIsGone = false;
};

} // namespace texmigrate

#endif
