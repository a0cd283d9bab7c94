#include "Server/Input.h"
#include "Support/Json.h"
#include "llvm/ADT/StringExtras.h"
#include <csignal>
#include <poll.h>

namespace texmigrate {
using llvm::lsp::ErrorCode;

CheckedInput::CheckedInput(std::FILE *In, llvm::lsp::JSONStreamStyle Style,
                           Complaint Complain)
    : JSONTransportInput(Style), In(In), Complain(std::move(Complain)) {
  // poll() cannot see into a buffer.
  std::ignore = std::setvbuf(In, nullptr, _IONBF, 0);
}

static bool isRunning(int Process) {
  return kill(Process, 0) == 0 || errno == EPERM;
}

/// A client in another container has a number that means nothing here.
void CheckedInput::watch(int Process) {
  Client = Process > 0 && isRunning(Process) ? Process : 0;
}

bool CheckedInput::waitForInput() {
  for (pollfd Wanted{fileno(In), POLLIN, 0};
       Client && !ClientIsGone && poll(&Wanted, 1, 500) <= 0;)
    ClientIsGone = !isRunning(Client);
  return !ClientIsGone;
}

llvm::LogicalResult CheckedInput::check(StringRef Json) {
  Expected<llvm::json::Value> Parsed = parseJson(Json);
  if (!Parsed) {
    Complain(ErrorCode::ParseError, toString(Parsed.takeError()));
    return llvm::failure();
  }
  // The transport would end the session on these.
  const llvm::json::Object *Message = Parsed->getAsObject();
  if (Message && Message->getString("jsonrpc") == "2.0" &&
      (Message->getString("method") || Message->get("id"))) {
    Id = Message->get("id") ? *Message->get("id") : nullptr;
    return llvm::success();
  }
  Complain(ErrorCode::InvalidRequest, "not a JSON-RPC 2.0 message");
  return llvm::failure();
}

llvm::LogicalResult CheckedInput::readStandardMessage(std::string &Json) {
  size_t Length = 0;
  for (std::array<char, 1024> Header;;) {
    if (!waitForInput() || !std::fgets(Header.data(), Header.size(), In))
      return llvm::failure();
    StringRef Line = StringRef(Header.data()).trim();
    if (Line.empty())
      break;
    if (Line.consume_front_insensitive("Content-Length:") &&
        !llvm::to_integer(Line.trim(), Length, 10))
      Length = 0;
  }
  if (Length > limits::MessageBytes) {
    Complain(ErrorCode::InvalidRequest,
             "the message is larger than the limit of " +
                 std::to_string(limits::MessageBytes >> 20) + " MiB");
    for (std::array<char, 1 << 16> Skipped;
         Length && !feof(In) && !ferror(In) && waitForInput();)
      Length -=
          std::fread(Skipped.data(), 1, std::min(Length, Skipped.size()), In);
    return llvm::failure();
  }
  Json.resize(Length);
  return Length && std::fread(Json.data(), 1, Length, In) == Length
             ? check(Json)
             : llvm::failure();
}

llvm::LogicalResult CheckedInput::readDelimitedMessage(std::string &Json) {
  llvm::lsp::JSONTransportInputOverFile Plain(In);
  return Plain.readDelimitedMessage(Json).succeeded() &&
                 !StringRef(Json).trim().empty()
             ? check(Json)
             : llvm::failure();
}

} // namespace texmigrate
