// Everything that the server sends. Any thread may call it.

#ifndef TEXMIGRATE_SERVER_OUTBOX_H
#define TEXMIGRATE_SERVER_OUTBOX_H

#include "Server/Protocol.h"
#include "llvm/Support/LSP/Transport.h"
#include <mutex>

namespace texmigrate {

using Reply = lsp::Callback<json::Value>;

Error protocolError(lsp::ErrorCode Code, const Twine &Message);

/// MessageHandler wants parameters as a type with fromJSON.
struct Params {
  json::Value Json = nullptr;
  friend bool fromJSON(const json::Value &From, Params &To, json::Path) {
    To.Json = From;
    return true;
  }
};

class Outbox {
public:
  Outbox(lsp::JSONTransport &Transport, lsp::MessageHandler &Handler)
      : Transport(Transport), Handler(Handler) {}

  void send(Reply &To, Expected<json::Value> Result);
  /// Answers a message that is too malformed to have an id.
  void complain(lsp::ErrorCode Code, const Twine &Why);
  void notify(StringRef Method, json::Value Message);
  /// Nothing depends on the client's answer.
  void ask(llvm::StringLiteral Method, const json::Value &Message);

  /// A request that is put off gets one answer, by `answer` or by `cancel`.
  using Ticket = uint64_t;
  Ticket putOff(json::Value Id, Reply To);
  bool isWaiting(Ticket Request);
  void answer(Ticket Request, Expected<json::Value> Result);
  void cancel(const json::Value &Id);

private:
  struct WaitingRequest {
    json::Value Id;
    Reply To;
  };

  lsp::JSONTransport &Transport;
  lsp::MessageHandler &Handler;
  std::mutex Mutex;
  std::map<Ticket, WaitingRequest> Waiting;
  Ticket LastTicket = 0;
  int64_t LastAsked = 0;
};

} // namespace texmigrate

#endif
