// Diagnostics are quick, and are made on the thread that reads messages.
// Whatever plans a conversion runs on another, from a snapshot of the
// documents.

#include "Server/Server.h"
#include "Server/Fixes.h"
#include "Server/Input.h"
#include "Server/Outbox.h"
#include "Support/Json.h"
#include "llvm/Support/ThreadPool.h"

namespace texmigrate {
namespace {

UnsavedFiles textsOf(const Documents &Open) {
  UnsavedFiles Result;
  for (const auto &[Path, Next] : Open)
    Result[Path] = Next.Text;
  return Result;
}

/// What the client was last told about a document.
struct Published {
  std::vector<std::tuple<unsigned, Severity, std::string>> Findings;
  std::vector<std::string> DependsOn;
};

class Server {
public:
  Server(std::FILE *In, raw_ostream &OS, bool Transcript)
      : IsTranscript(Transcript), Transport(makeInput(In), OS, Transcript),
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
  }

  bool run() {
    llvm::consumeError(Transport.run(Handler));
    Planner.wait();
    return State == Stage::ShutDown;
  }

private:
  enum class Stage { Starting, Running, ShutDown };

  std::unique_ptr<CheckedInput> makeInput(std::FILE *In) {
    auto Made = std::make_unique<CheckedInput>(
        In, IsTranscript ? lsp::Delimited : lsp::Standard,
        [this](lsp::ErrorCode Code, const std::string &Why) {
          Out.complain(Code, Why);
        });
    Input = Made.get();
    return Made;
  }

  bool isRunning(Reply &To) {
    if (State != Stage::Running)
      Out.send(To, State == Stage::Starting
                       ? protocolError(lsp::ErrorCode::ServerNotInitialized,
                                       "the server is not initialized")
                       : protocolError(lsp::ErrorCode::InvalidRequest,
                                       "the server is shut down"));
    return State == Stage::Running;
  }

  void initialize(const Params &Given, Reply To) {
    if (State != Stage::Starting)
      return Out.send(To, protocolError(lsp::ErrorCode::InvalidRequest,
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
    Out.send(To, Object{{"serverInfo", Object{{"name", "texmigrate"},
                                              {"version", TEXMIGRATE_VERSION}}},
                        {"capabilities", std::move(Can)}});
  }

  void watchFiles(const Params &) {
    using json::Object;
    if (State != Stage::Running || !Client.WatchesFiles)
      return;
    const Object Watcher{
        {"globPattern", "**/*.{cu,cuh,h,hh,hpp,hxx,inl,inc,yaml}"}};
    Out.ask(
        "client/registerCapability",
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
    Out.send(To, nullptr);
  }

  void publish(const Document &Of, json::Array Diagnostics) {
    json::Object Message{{"uri", Of.Uri},
                         {"diagnostics", std::move(Diagnostics)}};
    if (Client.VersionsDiagnostics)
      Message["version"] = Of.Version;
    Out.notify("textDocument/publishDiagnostics", std::move(Message));
  }

  void diagnose(const std::string &Path, bool OnlyIfChanged) {
    Diagnosis Now = diagnoseFile(Path, textsOf(Open));
    Published Latest{{}, std::move(Now.Read)};
    for (const Diagnostic &Next : Now.Findings)
      Latest.Findings.emplace_back(Next.Offset, Next.Level, Next.Message);
    std::swap(Told[Path], Latest);
    if (OnlyIfChanged && Told[Path].Findings == Latest.Findings)
      return;
    Positions Within(Open[Path].Text);
    json::Array Diagnostics;
    for (const Diagnostic &Next : Now.Findings)
      Diagnostics.push_back(toProtocol(Next, Within));
    publish(Open[Path], std::move(Diagnostics));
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

  void cancel(const Params &Given) { Out.cancel(member(Given.Json, {"id"})); }

  /// Answers on the planner's thread, unless the request is cancelled first.
  void later(Reply To, std::function<Expected<json::Value>()> Work) {
    Planner.async([this, Ticket = Out.putOff(Input->currentId(), std::move(To)),
                   Work = std::move(Work)] {
      if (Out.isWaiting(Ticket))
        Out.answer(Ticket, Work());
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
      return Out.send(To, nullptr);
    const auto Offsets = offsetsOf(Known->second.Text, Range);
    if (!Offsets)
      return Out.send(To, protocolError(lsp::ErrorCode::InvalidParams,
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
      return Out.send(To, json::Array());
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
      return Out.send(To, protocolError(lsp::ErrorCode::ContentModified,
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
      return Out.send(To, Given.Json);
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
      return Out.send(To, protocolError(lsp::ErrorCode::InvalidParams,
                                        "the command is unknown or malformed"));
    redeem(Arguments->front(), member(Arguments->front(), {"title"}),
           std::move(To), [this](const json::Value &Made) {
             Expected<json::Value> Result =
                 createFiles(member(Made, {"command"}));
             if (Result)
               Out.ask("workspace/applyEdit",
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
  lsp::JSONTransport Transport;
  lsp::MessageHandler Handler;
  Outbox Out{Transport, Handler};

  Stage State = Stage::Starting;
  ClientAbilities Client;
  Folders Roots;
  Documents Open;
  std::map<std::string, Published> Told;
  std::atomic<unsigned> Generation = 0; ///< Of `Open`.
  WorkspaceCache Cache; ///< This and `Offers` are the planner's alone.
  Fixes Offers{Client};
  llvm::DefaultThreadPool Planner;
};

} // namespace

bool serve(std::FILE *In, raw_ostream &Out, bool Transcript) {
  return Server(In, Out, Transcript).run();
}

} // namespace texmigrate
