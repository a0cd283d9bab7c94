// Runs Clang on one unit, in memory: it opens no file and takes no user's flag.

#include "Parse/WalkAST.h"
#include "Support/Embedded.h"
#include "Support/Limits.h"
#include "Support/Paths.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/Stack.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace texmigrate {
using namespace clang;
namespace {

/// Every include is also found here, under the name by which it is spelled.
constexpr llvm::StringLiteral IncludeFolder = "/:includes/1/2/3/4/5/6/7";
constexpr llvm::StringLiteral PreludePath = "/:prelude.cuh";

struct Session {
  ParseLog Log;
  UnitFacts Facts;
  std::chrono::steady_clock::time_point Deadline =
      std::chrono::steady_clock::now() + limits::ParseTime;
  unsigned Steps = 0, Expansions = 0;

  /// Clang has no way to stop a parse, so this leaves it as a crash would.
  [[noreturn]] void abandon(const Twine &Why) {
    Facts.Failure = Why.str();
    llvm::CrashRecoveryContext::GetCurrent()->HandleExit(1);
  }

  void step() {
    if (++Steps % 256 == 0 && std::chrono::steady_clock::now() > Deadline)
      abandon("takes longer to parse than the limit of " +
              Twine(limits::ParseTime.count()) + " seconds");
    // A signal handler cannot run on a stack that has overflowed.
    if (isStackNearlyExhausted())
      abandon("is nested too deeply to parse");
  }
};

class PreprocessorWatcher : public PPCallbacks {
public:
  explicit PreprocessorWatcher(Session &Run) : Run(Run) {}

  bool FileNotFound(StringRef Name) override {
    if (!isSystemHeader(Name))
      Run.Log.MissingHeaders.emplace_back(LastInclude, Name);
    return true;
  }

  void FileChanged(SourceLocation Where, FileChangeReason,
                   SrcMgr::CharacteristicKind, FileID) override {
    LastInclude = Where;
    Run.step();
  }

  void MacroExpands(const clang::Token &, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    if (++Run.Expansions > limits::MacroExpansions)
      Run.abandon("expands more macros than the limit of " +
                  Twine(limits::MacroExpansions));
    Run.step();
  }

  /// FileNotFound has no location, so the last token before it stands for it.
  SourceLocation LastInclude;

private:
  Session &Run;
};

class ErrorWatcher : public DiagnosticConsumer {
public:
  explicit ErrorWatcher(Session &Run) : Run(Run) {}

  void HandleDiagnostic(DiagnosticsEngine::Level,
                        const clang::Diagnostic &Info) override {
    Run.step();
    if (Info.getID() == diag::err_pp_include_too_deep)
      Run.abandon("includes files deeper than the limit of " +
                  Twine(limits::IncludeDepth));
    if (Info.getID() != diag::err_undeclared_var_use ||
        Run.Log.MissingHeaders.empty())
      return;
    llvm::SmallString<64> Message;
    Info.FormatDiagnostic(Message);
    const StringRef Name = Message.str().split('\'').second.rtrim('\'');
    const bool IsLibrary = llvm::any_of(
        std::array{"FLT_", "DBL_", "M_", "CHAR_", "UCHAR_", "SHRT_", "USHRT_",
                   "INT_", "UINT_", "LONG_", "ULONG_", "SIZE_MAX", "CUDART_",
                   "INFINITY", "NAN"},
        [&](StringRef Prefix) { return Name.starts_with(Prefix); });
    if (Name.size() > 2 && llvm::none_of(Name, llvm::isLower) && !IsLibrary)
      Run.Log.UnknownMacros.emplace_back(Info.getLocation(), Name);
  }

private:
  Session &Run;
};

class Consumer : public ASTConsumer, public ASTMutationListener {
public:
  Consumer(Session &Run, const SourceManager &SM) : Run(Run), SM(SM) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    const ParseRequest::File *File =
        Run.Log.fileAt(SM, SM.getExpansionLoc(D->getLocation()));
    return !File || !File->WithBodies;
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }
  void CompletedTagDefinition(const TagDecl *) override { Run.step(); }
  void FunctionDefinitionInstantiated(const FunctionDecl *) override {
    Run.step();
  }
  void VariableDefinitionInstantiated(const VarDecl *) override { Run.step(); }
  void HandleTranslationUnit(ASTContext &Context) override {
    Run.Facts = collectFacts(Context, Run.Log);
  }

private:
  Session &Run;
  const SourceManager &SM;
};

class Action : public ASTFrontendAction {
public:
  explicit Action(Session &Run) : Run(Run) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    auto Watcher = std::make_unique<PreprocessorWatcher>(Run);
    Compiler.getPreprocessor().setTokenWatcher(
        [this, Watching = Watcher.get()](const clang::Token &Next) {
          if (Next.getLocation().isValid())
            Watching->LastInclude = Next.getLocation();
          Run.step();
        });
    Compiler.getPreprocessor().addPPCallbacks(std::move(Watcher));
    return std::make_unique<Consumer>(Run, Compiler.getSourceManager());
  }

private:
  Session &Run;
};

} // namespace

static llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeFileSystem(const ParseRequest &Request, ParseLog &Log) {
  auto Memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  Memory->addFile(
      PreludePath, 0,
      llvm::MemoryBuffer::getMemBuffer(embeddedText("lib/Parse/Prelude.cuh")));
  for (const ParseRequest::File &File : Request.Files) {
    const StringRef Text = File.Forced.empty() ? File.Text : File.Forced;
    Memory->addFile(File.Path, 0, llvm::MemoryBuffer::getMemBuffer(Text));
    Log.Files[Text.begin()] = &File;
  }
  for (const auto &[Name, Index] : Request.Includes)
    Memory->addHardLink(joinPath(IncludeFolder, Name),
                        Request.Files[Index].Path);
  return Memory;
}

static void runClang(const ParseRequest &Request, Session &Run) {
  noteBottomOfStack(/*ForceSet=*/true);
  const std::string Unit = Request.Files.front().Path.str();
  ErrorWatcher Errors(Run);
  CompilerInstance Compiler;
  Compiler.setVirtualFileSystem(makeFileSystem(Request, Run.Log));
  Compiler.createDiagnostics(&Errors, /*ShouldOwnClient=*/false);
  CompilerInvocation::CreateFromArgs(
      Compiler.getInvocation(),
      {"-xcuda",
       "-triple",
       "x86_64-unknown-linux-gnu",
       "-aux-triple",
       "nvptx64-nvidia-cuda",
       "-target-sdk-version=11.8",
       Request.Options.Standard == "c++20" ? "-std=gnu++20" : "-std=gnu++17",
       "-fgnuc-version=11",
       "-fcxx-exceptions",
       "-fdeclspec",
       "-fno-access-control",
       "-fno-spell-checking",
       "-fno-caret-diagnostics",
       "-nostdsysteminc",
       "-nobuiltininc",
       "-disable-pragma-debug-crash",
       "-I",
       IncludeFolder.data(),
       "-include",
       PreludePath.data(),
       Unit.c_str()},
      Compiler.getDiagnostics());
  Compiler.getFrontendOpts().SkipFunctionBodies = true;
  for (const Flags::Macro &Macro : Request.Options.Macros)
    Compiler.getPreprocessorOpts().Macros.emplace_back(Macro.Text,
                                                       !Macro.Defined);
  llvm::append_range(Compiler.getPreprocessorOpts().Includes,
                     Request.Options.ForcedIncludes);
  DiagnosticsEngine &Engine = Compiler.getDiagnostics();
  Engine.setIgnoreAllWarnings(true);
  Engine.setFatalsAsError(true);
  Engine.setErrorLimit(0);
  Engine.setSeverityForAll(diag::Flavor::WarningOrError,
                           diag::Severity::Ignored);
  Action Parse(Run);
  Compiler.ExecuteAction(Parse);
}

UnitFacts parseUnit(const ParseRequest &Request) {
  llvm::CrashRecoveryContext::Enable();
  Session Run{{Request}};
  llvm::CrashRecoveryContext Recovery;
  // Larger than Clang assumes, so that the checks in Session::step come in
  // time.
  if (Recovery.RunSafelyOnThread([&] { runClang(Request, Run); },
                                 32 * DesiredStackSize))
    return std::move(Run.Facts);
  UnitFacts Failed;
  Failed.Failure =
      Run.Facts.Failure.empty() ? "crashes Clang's parser" : Run.Facts.Failure;
  return Failed;
}

} // namespace texmigrate
