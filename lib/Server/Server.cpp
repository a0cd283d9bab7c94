// Diagnostics are quick, and are made on the thread that reads messages.
// Whatever plans a conversion runs on another, from a snapshot of the
// documents.

#include "Server/Server.h"
#include "Server/Features.h"
#include "Server/Input.h"
#include "Server/Protocol.h"
#include "Support/Json.h"
#include "Support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

namespace texmigrate {
namespace {

using Reply = lsp::Callback<json::Value>;

Error protocolError(lsp::ErrorCode Code, const Twine &Message) {
  return llvm::make_error<lsp::LSPError>(asUtf8(Message.str()), Code);
}

UnsavedFiles textsOf(const Documents &Open) {
  UnsavedFiles Result;
  for (const auto &[Path, Next] : Open)
    Result[Path] = Next.Text;
  return Result;
}

/// A request about a range in a document, with all that it may read.
struct Query {
  Documents Open;
  std::string Path, Folder;
  json::Value Range;
  size_t Begin, End;
};

class Server {
public:
  Server(std::FILE *In, raw_ostream &Out, bool Transcript)
      : IsTranscript(Transcript), Transport(makeInput(In), Out, Transcript),
        Handler(Transport), Planner(llvm::hardware_concurrency(1)) {
    Handler.method("initialize", this, &Server::initialize);
    Handler.method("shutdown", this, &Server::shutDown);
    Handler.method("textDocument/codeAction", this, &Server::listActions);
    Handler.method("codeAction/resolve", this, &Server::resolveAction);
    Handler.method("textDocument/hover", this, &Server::hover);
    Handler.notification("textDocument/didOpen", this, &Server::didOpen);
    Handler.notification("textDocument/didChange", this, &Server::didChange);
    Handler.notification("textDocument/didClose", this, &Server::didClose);
    Publish = Handler.outgoingNotification<json::Value>(
        "textDocument/publishDiagnostics");
  }

  bool run() {
    llvm::consumeError(Transport.run(Handler));
    Planner.wait();
    return State == Stage::ShutDown;
  }

  /// MessageHandler wants parameters as a type with fromJSON.
  struct Params {
    json::Value Json = nullptr;
    friend bool fromJSON(const json::Value &From, Params &To, json::Path) {
      To.Json = From;
      return true;
    }
  };

private:
  enum class Stage { Starting, Running, ShutDown };

  std::unique_ptr<CheckedInput> makeInput(std::FILE *In) {
    auto Made = std::make_unique<CheckedInput>(
        In, IsTranscript ? lsp::Delimited : lsp::Standard,
        [this](lsp::ErrorCode Code, const std::string &Why) {
          const std::scoped_lock Lock(Output);
          Transport.reply(nullptr, protocolError(Code, Why));
        });
    Input = Made.get();
    return Made;
  }

  void send(Reply &To, Expected<json::Value> Result) {
    const std::scoped_lock Lock(Output);
    To(std::move(Result));
  }

  bool isRunning(Reply &To) {
    if (State != Stage::Running)
      send(To, State == Stage::Starting
                   ? protocolError(lsp::ErrorCode::ServerNotInitialized,
                                   "the server is not initialized")
                   : protocolError(lsp::ErrorCode::InvalidRequest,
                                   "the server is shut down"));
    return State == Stage::Running;
  }

  void initialize(const Params &Given, Reply To) {
    if (State != Stage::Starting)
      return send(To, protocolError(lsp::ErrorCode::InvalidRequest,
                                    "the server is already initialized"));
    State = Stage::Running;
    Client = readAbilities(Given.Json);
    Input->watch(
        int(member(Given.Json, {"processId"}).getAsInteger().value_or(0)));
    if (const json::Array *Listed =
            member(Given.Json, {"workspaceFolders"}).getAsArray())
      for (const json::Value &Folder : *Listed)
        Folders.push_back(pathOf(member(Folder, {"uri"})));
    Folders.push_back(pathOf(member(Given.Json, {"rootUri"})));
    send(To,
         json::Object{
             {"serverInfo", json::Object{{"name", "texmigrate"},
                                         {"version", TEXMIGRATE_VERSION}}},
             {"capabilities",
              json::Object{{"positionEncoding", "utf-16"},
                           {"textDocumentSync",
                            json::Object{{"openClose", true}, {"change", 2}}},
                           {"hoverProvider", true},
                           {"codeActionProvider",
                            json::Object{{"codeActionKinds", {"quickfix"}},
                                         {"resolveProvider", true}}}}}});
  }

  void shutDown(const Params &, Reply To) {
    if (!isRunning(To))
      return;
    State = Stage::ShutDown;
    Planner.wait();
    send(To, nullptr);
  }

  void publish(StringRef Path, const Document &Of, bool IsOpen) {
    const LineTable Lines(Of.Text);
    json::Array Found;
    for (const Diagnostic &Next :
         IsOpen ? diagnoseFile(Path, textsOf(Open)) : std::vector<Diagnostic>())
      Found.push_back(toProtocol(Next, Of.Text, Lines));
    const std::scoped_lock Lock(Output);
    Publish(json::Object{{"uri", Of.Uri},
                         {"version", Of.Version},
                         {"diagnostics", std::move(Found)}});
  }

  void didOpen(const Params &Given) {
    const json::Value &Item = member(Given.Json, {"textDocument"}),
                      &Uri = member(Item, {"uri"});
    const std::string Path = pathOf(Uri);
    if (State != Stage::Running || Path.empty())
      return;
    ++Generation;
    Open[Path] = {Uri.getAsString().value_or("").str(),
                  member(Item, {"version"}).getAsInteger().value_or(0),
                  member(Item, {"text"}).getAsString().value_or("").str()};
    publish(Path, Open[Path], true);
  }

  void didChange(const Params &Given) {
    const auto Known =
        Open.find(pathOf(member(Given.Json, {"textDocument", "uri"})));
    const json::Array *Changes =
        member(Given.Json, {"contentChanges"}).getAsArray();
    if (Known == Open.end() || !Changes)
      return;
    ++Generation;
    Document &Changed = Known->second;
    Changed.Version = member(Given.Json, {"textDocument", "version"})
                          .getAsInteger()
                          .value_or(Changed.Version + 1);
    for (const json::Value &Change : *Changes) {
      const json::Value &Range = member(Change, {"range"});
      const auto Replaced = Range == nullptr
                                ? std::pair(size_t(0), Changed.Text.size())
                                : offsetsOf(Changed.Text, Range);
      // The text is no longer known, and no edit must be planned for it.
      if (!Replaced)
        return didClose(Given);
      Changed.Text.replace(Replaced->first, Replaced->second - Replaced->first,
                           member(Change, {"text"}).getAsString().value_or(""));
    }
    publish(Known->first, Changed, true);
  }

  void didClose(const Params &Given) {
    const auto Closed =
        Open.extract(pathOf(member(Given.Json, {"textDocument", "uri"})));
    ++Generation;
    if (Closed)
      publish(Closed.key(), Closed.mapped(), false);
  }

  std::string folderOf(StringRef Path) const {
    for (const std::string &Folder : Folders)
      if (!Folder.empty() && isWithin(Path, Folder))
        return Folder;
    StringRef Folder = llvm::sys::path::parent_path(Path);
    while (!llvm::sys::fs::exists(Folder) && Folder.size() > 1)
      Folder = llvm::sys::path::parent_path(Folder);
    return Folder.str();
  }

  /// Answers on the planner's thread, unless a document changes first.
  void plan(
      const json::Value &Uri, const json::Value &Range, Reply To,
      std::function<Expected<json::Value>(Workspace &, const Query &)> Answer) {
    if (!isRunning(To))
      return;
    const auto Known = Open.find(pathOf(Uri));
    if (Known == Open.end())
      return send(To, nullptr);
    const auto Offsets = offsetsOf(Known->second.Text, Range);
    if (!Offsets)
      return send(To, protocolError(lsp::ErrorCode::InvalidParams,
                                    "the range or position is malformed"));
    Planner.async([this,
                   Asked = Query{Open, Known->first, folderOf(Known->first),
                                 Range, Offsets->first, Offsets->second},
                   Since = Generation.load(),
                   To = std::make_shared<Reply>(std::move(To)),
                   Answer = std::move(Answer)] {
      Expected<json::Value> Result = nullptr;
      if (Since == Generation && Result) {
        Expected<Workspace &> Work =
            Cache.get(Asked.Folder, Asked.Path, textsOf(Asked.Open));
        Result = Work ? Answer(*Work, Asked) : Work.takeError();
      }
      if (!Result)
        Result = protocolError(lsp::ErrorCode::RequestFailed,
                               toString(Result.takeError()));
      else if (Since != Generation)
        Result = protocolError(lsp::ErrorCode::ContentModified,
                               "a document has changed");
      send(*To, std::move(Result));
    });
    if (IsTranscript)
      Planner.wait();
  }

  void listActions(const Params &Given, Reply To) {
    const json::Array *Kinds =
        member(Given.Json, {"context", "only"}).getAsArray();
    if (State == Stage::Running && Kinds &&
        !llvm::is_contained(*Kinds, json::Value("quickfix")))
      return send(To, json::Array());
    plan(member(Given.Json, {"textDocument", "uri"}),
         member(Given.Json, {"range"}), std::move(To),
         [this](Workspace &Work, const Query &Asked) {
           const Document &In = Asked.Open.at(Asked.Path);
           json::Array Result;
           for (const Action &Next :
                actionsAt(Work, Asked.Path, Asked.Begin, Asked.End)) {
             json::Object Offered{{"title", asUtf8(Next.Title)},
                                  {"kind", "quickfix"},
                                  {"isPreferred", Next.IsPreferred}};
             // An edit that is made when it is chosen cannot go stale while the
             // menu is open.
             if (Client.ResolvesEdits)
               Offered["data"] = json::Object{{"uri", In.Uri},
                                              {"version", In.Version},
                                              {"range", Asked.Range}};
             else if (const auto Changes =
                          llvm::expectedToOptional(Next.Changes());
                      Changes && !Changes->empty())
               Offered["edit"] = workspaceEdit(*Changes, Asked.Open, Client);
             else
               continue;
             Result.push_back(std::move(Offered));
           }
           return Result;
         });
  }

  void resolveAction(const Params &Given, Reply To) {
    const json::Value &Data = member(Given.Json, {"data"});
    const auto Known = Open.find(pathOf(member(Data, {"uri"})));
    if (!isRunning(To))
      return;
    if (Data == nullptr)
      return send(To, Given.Json);
    if (Known == Open.end() ||
        member(Data, {"version"}).getAsInteger() != Known->second.Version)
      return send(To, protocolError(lsp::ErrorCode::ContentModified,
                                    "the document has changed"));
    plan(member(Data, {"uri"}), member(Data, {"range"}), std::move(To),
         [this, Chosen = Given.Json](
             Workspace &Work, const Query &Asked) -> Expected<json::Value> {
           for (const Action &Next :
                actionsAt(Work, Asked.Path, Asked.Begin, Asked.End)) {
             if (member(Chosen, {"title"}) != asUtf8(Next.Title))
               continue;
             Expected<std::vector<FileChange>> Changes = Next.Changes();
             if (!Changes)
               return Changes.takeError();
             json::Object Result = *Chosen.getAsObject();
             Result["edit"] = workspaceEdit(*Changes, Asked.Open, Client);
             return Result;
           }
           return makeError("the code has changed, and this conversion is no "
                            "longer possible");
         });
  }

  void hover(const Params &Given, Reply To) {
    const json::Value &Position = member(Given.Json, {"position"});
    plan(member(Given.Json, {"textDocument", "uri"}),
         json::Object{{"start", Position}, {"end", Position}}, std::move(To),
         [](Workspace &Work, const Query &Asked) -> json::Value {
           const std::optional<Hover> Found =
               hoverAt(Work, Asked.Path, Asked.Begin);
           if (!Found)
             return nullptr;
           const StringRef Text = Asked.Open.at(Asked.Path).Text;
           return json::Object{
               {"contents", json::Object{{"kind", "plaintext"},
                                         {"value", asUtf8(Found->Text)}}},
               {"range",
                rangeOf(Text, LineTable(Text), Found->Begin, Found->End)}};
         });
  }

  const bool IsTranscript;
  CheckedInput *Input = nullptr;
  std::mutex Output;
  lsp::JSONTransport Transport;
  lsp::MessageHandler Handler;
  lsp::OutgoingNotification<json::Value> Publish;

  Stage State = Stage::Starting;
  ClientAbilities Client;
  std::vector<std::string> Folders;
  Documents Open;
  std::atomic<unsigned> Generation = 0; ///< Of `Open`.
  WorkspaceCache Cache;                 ///< The planner's alone.
  llvm::DefaultThreadPool Planner;
};

} // namespace

bool serve(std::FILE *In, raw_ostream &Out, bool Transcript) {
  return Server(In, Out, Transcript).run();
}

} // namespace texmigrate
