#include "Server/Outbox.h"
#include "Support/Json.h"

namespace texmigrate {

Error protocolError(lsp::ErrorCode Code, const Twine &Message) {
  return llvm::make_error<lsp::LSPError>(asUtf8(Message.str()), Code);
}

void Outbox::send(Reply &To, Expected<json::Value> Result) {
  const std::scoped_lock Lock(Mutex);
  To(std::move(Result));
}

void Outbox::complain(lsp::ErrorCode Code, const Twine &Why) {
  const std::scoped_lock Lock(Mutex);
  Transport.reply(nullptr, protocolError(Code, Why));
}

void Outbox::notify(StringRef Method, json::Value Message) {
  const std::scoped_lock Lock(Mutex);
  Transport.notify(Method, std::move(Message));
}

void Outbox::ask(llvm::StringLiteral Method, const json::Value &Message) {
  const std::scoped_lock Lock(Mutex);
  Handler.outgoingRequest<json::Value, Params>(
      Method, [](const json::Value &, Expected<Params> Answer) {
        llvm::consumeError(Answer.takeError());
      })(Message, ++LastAsked);
}

Outbox::Ticket Outbox::putOff(json::Value Id, Reply To) {
  const std::scoped_lock Lock(Mutex);
  Waiting.emplace(++LastTicket, WaitingRequest{std::move(Id), std::move(To)});
  return LastTicket;
}

bool Outbox::isWaiting(Ticket Request) {
  const std::scoped_lock Lock(Mutex);
  return Waiting.contains(Request);
}

void Outbox::answer(Ticket Request, Expected<json::Value> Result) {
  if (!Result && !Result.errorIsA<lsp::LSPError>())
    Result = protocolError(lsp::ErrorCode::RequestFailed,
                           toString(Result.takeError()));
  const std::scoped_lock Lock(Mutex);
  if (auto Taken = Waiting.extract(Request))
    Taken.mapped().To(std::move(Result));
  else
    llvm::consumeError(Result.takeError());
}

void Outbox::cancel(const json::Value &Id) {
  const std::scoped_lock Lock(Mutex);
  const auto Request = llvm::find_if(
      Waiting, [&](const auto &Next) { return Next.second.Id == Id; });
  if (Request != Waiting.end())
    Waiting.extract(Request).mapped().To(protocolError(
        lsp::ErrorCode::RequestCancelled, "the request was cancelled"));
}

} // namespace texmigrate
