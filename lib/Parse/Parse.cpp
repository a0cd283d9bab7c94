#include "Parse/ParseCache.h"
#include "Parse/Session.h"
#include "Support/Embedded.h"
#include "Support/Limits.h"
#include "Support/Parallel.h"
#include "Support/Paths.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/Stack.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace texmigrate {
using namespace clang;
namespace {

/// Every include is also found here, under the name by which it is spelled.
constexpr llvm::StringLiteral IncludeFolder = "/:includes/1/2/3/4/5/6/7";
constexpr llvm::StringLiteral PreludePath = "/:prelude.cuh";

class Consumer : public ASTConsumer, public ASTMutationListener {
public:
  explicit Consumer(Session &Run) : Run(Run) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    const ParseRequest::File *File = Run.fileAt(D->getLocation());
    return !File || !File->WithBodies;
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }
  void CompletedTagDefinition(const TagDecl *D) override {
    if (isa<ClassTemplateSpecializationDecl>(D))
      countInstantiation();
  }
  void FunctionDefinitionInstantiated(const FunctionDecl *) override {
    countInstantiation();
  }
  void VariableDefinitionInstantiated(const VarDecl *) override {
    countInstantiation();
  }
  void HandleTranslationUnit(ASTContext &Context) override {
    walkAST(Context, Run);
  }

private:
  void countInstantiation() {
    if (++Instantiations > limits::Instantiations)
      Run.abandon(Why::TooManyInstantiations);
    Run.checkStack();
  }

  Session &Run;
  unsigned Instantiations = 0;
};

class Action : public ASTFrontendAction {
public:
  explicit Action(Session &Run) : Run(Run) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Run.SM = &Compiler.getSourceManager();
    watchPreprocessor(Compiler.getPreprocessor(), Run);
    return std::make_unique<Consumer>(Run);
  }

private:
  Session &Run;
};

} // namespace

static llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeFileSystem(const ParseRequest &Request, Session &Run) {
  auto Memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  Memory->addFile(
      PreludePath, 0,
      llvm::MemoryBuffer::getMemBuffer(embeddedText("lib/Parse/Prelude.cuh")));
  for (const ParseRequest::File &File : Request.Files) {
    const StringRef Text = File.text();
    Memory->addFile(File.Path, 0, llvm::MemoryBuffer::getMemBuffer(Text));
    Run.Files[Text.begin()] = &File;
  }
  for (const auto &[Name, Index] : Request.Includes)
    Memory->addHardLink(joinPath(IncludeFolder, Name),
                        Request.Files[Index].Path);
  return Memory;
}

static void runClang(const ParseRequest &Request, Session &Run) {
  noteBottomOfStack(/*ForceSet=*/true);
  const std::string Unit = Request.Files.front().Path.str();
  const std::unique_ptr<DiagnosticConsumer> Errors = makeErrorWatcher(Run);
  CompilerInstance Compiler;
  Compiler.setVirtualFileSystem(makeFileSystem(Request, Run));
  Compiler.createDiagnostics(Errors.get(), /*ShouldOwnClient=*/false);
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
  Session Run(Request);
  llvm::CrashRecoveryContext Recovery;
  // Larger than Clang assumes, so that Session::checkStack comes in time.
  if (Recovery.RunSafelyOnThread([&] { runClang(Request, Run); },
                                 32 * DesiredStackSize))
    return std::move(Run.Facts);
  UnitFacts Failed;
  Failed.Failure = Run.Facts.Failure.value_or(Why::ParserCrashed);
  return Failed;
}

void parseUnits(size_t Count, const Project &Input, const Progress &Report,
                function_ref<ParseRequest(size_t)> MakeRequest,
                function_ref<void(size_t, UnitFacts)> Take) {
  std::mutex Mutex;
  size_t Done = 0;
  forEachIndex(Count, Input.Jobs, [&](size_t Index) {
    std::unique_lock Lock(Mutex);
    const ParseRequest Request = MakeRequest(Index);
    Lock.unlock();
    UnitFacts Facts =
        Input.Parses ? Input.Parses->parse(Request) : parseUnit(Request);
    Lock.lock();
    Take(Index, std::move(Facts));
    if (Report)
      Report(++Done, Count);
  });
}

} // namespace texmigrate
