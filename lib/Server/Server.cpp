// Diagnostics are quick, and are made on the thread that reads messages.
// Whatever plans a conversion runs on another, from a snapshot of the
// documents.

#include "Server/Server.h"
#include "Server/Fixes.h"
#include "Server/Input.h"
#include "Support/Json.h"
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

/// What the client was last told about a document.
struct Published {
  json::Array Diagnostics;
  std::vector<std::string> DependsOn;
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
    Handler.method("workspace/executeCommand", this, &Server::execute);
    Handler.notification("initialized", this, &Server::watchFiles);
    Handler.notification("$/cancelRequest", this, &Server::cancel);
    Handler.notification("workspace/didChangeWatchedFiles", this,
                         &Server::didChangeOnDisk);
    Handler.notification("workspace/didChangeWorkspaceFolders", this,
                         &Server::didChangeFolders);
    Handler.notification("textDocument/didSave", this,
                         &Server::didChangeOnDisk);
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

  /// Nothing depends on the client's answer.
  void ask(llvm::StringLiteral Method, const json::Value &Params) {
    const std::scoped_lock Lock(Output);
    Handler.outgoingRequest<json::Value, Server::Params>(
        Method, [](const json::Value &, Expected<Server::Params> Answer) {
          llvm::consumeError(Answer.takeError());
        })(Params, ++RequestsSent);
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
    forEachFolder(member(Given.Json, {"workspaceFolders"}), &Folders::add);
    Roots.add(spelledPathOf(member(Given.Json, {"rootUri"})));
    using json::Object;
    Object Can{{"positionEncoding", "utf-16"},
               {"textDocumentSync",
                Object{{"openClose", true}, {"change", 2}, {"save", true}}},
               {"hoverProvider", true},
               {"codeActionProvider", Client.AppliesEdits},
               {"executeCommandProvider",
                Object{{"commands", {ApplyCommand, CreateCommand}}}},
               {"workspace", Object{{"workspaceFolders",
                                     Object{{"supported", true},
                                            {"changeNotifications", true}}}}}};
    if (Client.TakesActions)
      Can["codeActionProvider"] =
          Object{{"codeActionKinds", {"quickfix"}}, {"resolveProvider", true}};
    send(To, Object{{"serverInfo", Object{{"name", "texmigrate"},
                                          {"version", TEXMIGRATE_VERSION}}},
                    {"capabilities", std::move(Can)}});
  }

  void watchFiles(const Params &) {
    using json::Object;
    if (State != Stage::Running || !Client.WatchesFiles)
      return;
    const Object Watcher{
        {"globPattern", "**/*.{cu,cuh,h,hh,hpp,hxx,inl,inc,yaml}"}};
    ask("client/registerCapability",
        Object{{"registrations",
                json::Array{Object{
                    {"id", "sources"},
                    {"method", "workspace/didChangeWatchedFiles"},
                    {"registerOptions",
                     Object{{"watchers", json::Array{Object(Watcher)}}}}}}}});
  }

  void forEachFolder(const json::Value &List, void (Folders::*Do)(StringRef)) {
    if (const json::Array *Listed = List.getAsArray())
      for (const json::Value &Folder : *Listed)
        (Roots.*Do)(spelledPathOf(member(Folder, {"uri"})));
  }

  void didChangeFolders(const Params &Given) {
    forEachFolder(member(Given.Json, {"event", "removed"}), &Folders::remove);
    forEachFolder(member(Given.Json, {"event", "added"}), &Folders::add);
  }

  void shutDown(const Params &, Reply To) {
    if (!isRunning(To))
      return;
    State = Stage::ShutDown;
    Planner.wait();
    send(To, nullptr);
  }

  void publish(const Document &Of, json::Array Diagnostics) {
    json::Object Message{{"uri", Of.Uri},
                         {"diagnostics", std::move(Diagnostics)}};
    if (Client.VersionsDiagnostics)
      Message["version"] = Of.Version;
    const std::scoped_lock Lock(Output);
    Publish(std::move(Message));
  }

  void diagnose(const std::string &Path, bool OnlyIfChanged) {
    Diagnosis Now = diagnoseFile(Path, textsOf(Open));
    Positions Within(Open[Path].Text);
    json::Array Diagnostics;
    for (const Diagnostic &Next : Now.Findings)
      Diagnostics.push_back(toProtocol(Next, Within));
    if (!OnlyIfChanged || Diagnostics != Told[Path].Diagnostics)
      publish(Open[Path], Diagnostics);
    Told[Path] = {std::move(Diagnostics), std::move(Now.Read)};
  }

  /// The document has been opened, changed or closed.
  void refresh(const std::string &Path) {
    ++Generation;
    if (Open.contains(Path))
      diagnose(Path, /*OnlyIfChanged=*/false);
    for (const std::string &Other : llvm::make_first_range(Open))
      if (Other != Path && llvm::is_contained(Told[Other].DependsOn, Path))
        diagnose(Other, /*OnlyIfChanged=*/true);
  }

  void didChangeOnDisk(const Params &) {
    for (const std::string &Path : llvm::make_first_range(Open))
      diagnose(Path, /*OnlyIfChanged=*/true);
  }

  void didOpen(const Params &Given) {
    const json::Value &Item = member(Given.Json, {"textDocument"}),
                      &Uri = member(Item, {"uri"});
    const std::string Path = pathOf(Uri);
    if (State != Stage::Running || Path.empty())
      return;
    Open[Path] = {Uri.getAsString().value_or("").str(),
                  member(Item, {"version"}).getAsInteger().value_or(0),
                  member(Item, {"text"}).getAsString().value_or("").str()};
    refresh(Path);
  }

  void didChange(const Params &Given) {
    const auto Known =
        Open.find(pathOf(member(Given.Json, {"textDocument", "uri"})));
    const json::Array *Changes =
        member(Given.Json, {"contentChanges"}).getAsArray();
    if (Known == Open.end() || !Changes)
      return;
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
    refresh(Known->first);
  }

  void didClose(const Params &Given) {
    const auto Closed =
        Open.extract(pathOf(member(Given.Json, {"textDocument", "uri"})));
    if (!Closed)
      return;
    Told.erase(Closed.key());
    publish(Closed.mapped(), {});
    refresh(Closed.key());
  }

  /// Sends the one answer that a waiting request gets.
  void answer(uint64_t Ticket, Expected<json::Value> Result) {
    if (!Result && !Result.errorIsA<lsp::LSPError>())
      Result = protocolError(lsp::ErrorCode::RequestFailed,
                             toString(Result.takeError()));
    const std::scoped_lock Lock(Output);
    if (auto Request = Waiting.extract(Ticket))
      Request.mapped().second(std::move(Result));
    else
      llvm::consumeError(Result.takeError());
  }

  bool isWaiting(uint64_t Ticket) {
    const std::scoped_lock Lock(Output);
    return Waiting.contains(Ticket);
  }

  void cancel(const Params &Given) {
    const std::scoped_lock Lock(Output);
    const auto Request = llvm::find_if(Waiting, [&](const auto &Next) {
      return Next.second.first == member(Given.Json, {"id"});
    });
    if (Request != Waiting.end())
      Waiting.extract(Request).mapped().second(protocolError(
          lsp::ErrorCode::RequestCancelled, "the request was cancelled"));
  }

  /// Answers on the planner's thread, unless the request is cancelled first.
  void later(Reply To, std::function<Expected<json::Value>()> Work) {
    {
      const std::scoped_lock Lock(Output);
      Waiting.try_emplace(++Tickets, Input->currentId(), std::move(To));
    }
    Planner.async([this, Ticket = Tickets, Work = std::move(Work)] {
      if (isWaiting(Ticket))
        answer(Ticket, Work());
    });
    if (IsTranscript)
      Planner.wait();
  }

  using Answerer =
      std::function<Expected<json::Value>(Workspace &, const Query &)>;
  using Sequel = std::function<Expected<json::Value>(const json::Value &)>;

  /// Fails if a document changes meanwhile. Otherwise `Then` gets the answer.
  void plan(const json::Value &Uri, const json::Value &Range, Reply To,
            Answerer Answer, Sequel Then = nullptr) {
    if (!isRunning(To))
      return;
    const auto Known = Open.find(pathOf(Uri));
    if (Known == Open.end() || spelledPathOf(Uri).empty())
      return send(To, nullptr);
    const auto Offsets = offsetsOf(Known->second.Text, Range);
    if (!Offsets)
      return send(To, protocolError(lsp::ErrorCode::InvalidParams,
                                    "the range or position is malformed"));
    later(std::move(To),
          [this,
           Asked = Query{Open, Roots, Known->first, Range, Offsets->first,
                         Offsets->second},
           Since = Generation.load(), Answer = std::move(Answer),
           Then = std::move(Then)]() -> Expected<json::Value> {
            if (Since == Generation) {
              Expected<Workspace &> Work = Cache.get(
                  Asked.Roots.reachOf(Asked.Path), textsOf(Asked.Open));
              Expected<json::Value> Result =
                  Work ? Answer(*Work, Asked) : Work.takeError();
              if (!Result || Since == Generation)
                return Result && Then ? Then(*Result) : std::move(Result);
            }
            return protocolError(lsp::ErrorCode::ContentModified,
                                 "a document has changed");
          });
  }

  void listActions(const Params &Given, Reply To) {
    const json::Array *Kinds =
        member(Given.Json, {"context", "only"}).getAsArray();
    if (State == Stage::Running &&
        ((Kinds && !llvm::is_contained(*Kinds, json::Value("quickfix"))) ||
         !(Client.TakesActions || Client.AppliesEdits)))
      return send(To, json::Array());
    plan(member(Given.Json, {"textDocument", "uri"}),
         member(Given.Json, {"range"}), std::move(To),
         [this](Workspace &Work, const Query &Asked) {
           return Offers.list(Work, Asked);
         });
  }

  /// Makes the edit of a fix that was offered without one.
  void redeem(const json::Value &Offer, const json::Value &Title, Reply To,
              Sequel Then) {
    const auto Known = Open.find(pathOf(member(Offer, {"uri"})));
    if (Known == Open.end() ||
        member(Offer, {"version"}).getAsInteger() != Known->second.Version)
      return send(To, protocolError(lsp::ErrorCode::ContentModified,
                                    "the document has changed"));
    plan(
        member(Offer, {"uri"}), member(Offer, {"range"}), std::move(To),
        [this, Title](Workspace &Work, const Query &Asked) {
          return Expected<json::Value>(Offers.resolve(Work, Asked, Title));
        },
        std::move(Then));
  }

  void resolveAction(const Params &Given, Reply To) {
    const json::Value &Data = member(Given.Json, {"data"});
    if (!isRunning(To))
      return;
    if (Data == nullptr)
      return send(To, Given.Json);
    redeem(Data, member(Given.Json, {"title"}), std::move(To),
           [Chosen = *Given.Json.getAsObject()](const json::Value &Made) {
             json::Object Result = Chosen;
             for (const auto &[Key, Value] : *Made.getAsObject())
               Result[Key] = Value;
             return Result;
           });
  }

  Expected<json::Value> createFiles(const json::Value &Command) {
    if (member(Command, {"command"}) == CreateCommand)
      if (Error Failure =
              Offers.createFiles(*member(Command, {"arguments"}).getAsArray()))
        return Failure;
    return nullptr;
  }

  void execute(const Params &Given, Reply To) {
    const json::Value &Name = member(Given.Json, {"command"});
    const json::Array *Arguments =
        member(Given.Json, {"arguments"}).getAsArray();
    if (!isRunning(To))
      return;
    if (Arguments && Name == CreateCommand)
      return later(std::move(To), [this, Command = Given.Json] {
        return createFiles(Command);
      });
    if (!Arguments || Arguments->empty() || Name != ApplyCommand)
      return send(To, protocolError(lsp::ErrorCode::InvalidParams,
                                    "the command is unknown or malformed"));
    redeem(Arguments->front(), member(Arguments->front(), {"title"}),
           std::move(To), [this](const json::Value &Made) {
             Expected<json::Value> Result =
                 createFiles(member(Made, {"command"}));
             if (Result)
               ask("workspace/applyEdit",
                   json::Object{{"edit", member(Made, {"edit"})}});
             return Result;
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
               {"range", Positions(Text).range(Found->Begin, Found->End)}};
         });
  }

  const bool IsTranscript;
  CheckedInput *Input = nullptr;
  std::mutex Output; ///< Also guards the next two.
  /// The id of each request that the planner has yet to answer, and its reply.
  std::map<uint64_t, std::pair<json::Value, Reply>> Waiting;
  int64_t RequestsSent = 0;
  lsp::JSONTransport Transport;
  lsp::MessageHandler Handler;
  lsp::OutgoingNotification<json::Value> Publish;

  Stage State = Stage::Starting;
  ClientAbilities Client;
  Folders Roots;
  Documents Open;
  std::map<std::string, Published> Told;
  std::atomic<unsigned> Generation = 0; ///< Of `Open`.
  uint64_t Tickets = 0;
  WorkspaceCache Cache; ///< This and `Offers` are the planner's alone.
  Fixes Offers{Client};
  llvm::DefaultThreadPool Planner;
};

} // namespace

bool serve(std::FILE *In, raw_ostream &Out, bool Transcript) {
  return Server(In, Out, Transcript).run();
}

} // namespace texmigrate
