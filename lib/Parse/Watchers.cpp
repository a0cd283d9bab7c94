// What is noted while a unit is read: includes, macros, braces and errors.

#include "Parse/Session.h"
#include "Support/Limits.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Lex/Preprocessor.h"

namespace texmigrate {
using namespace clang;

namespace {

class PreprocessorWatcher : public PPCallbacks {
public:
  PreprocessorWatcher(Preprocessor &PP, Session &Run) : PP(PP), Run(Run) {}

  /// Each token after macro expansion.
  void see(const clang::Token &Next) {
    Run.checkStack();
    if (Next.getLocation().isValid())
      Last = Next.getLocation();
    Depth += int(Next.is(tok::l_brace)) - int(Next.is(tok::r_brace));
    if (Next.is(tok::identifier))
      seeName(Next.getIdentifierInfo()->getName());
  }

  bool FileNotFound(StringRef Name) override {
    // The preprocessor does not report a skipped include as a directive.
    if (isShimHeader(Name))
      seeShim();
    else if (!isSystemHeader(Name))
      Run.MissingHeaders.emplace_back(Last, Name);
    return true;
  }

  void InclusionDirective(SourceLocation Hash, const clang::Token &, StringRef,
                          bool, CharSourceRange, OptionalFileEntryRef,
                          StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    LastInclude = Run.siteOf(Hash);
    if (Depth > 0)
      Run.Facts.NestedIncludes.insert(LastInclude);
  }

  void FileChanged(SourceLocation Where, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind, FileID) override {
    Last = Where;
    if (Reason == EnterFile) {
      Entered.emplace_back(LastInclude, Depth);
    } else if (Reason == ExitFile && !Entered.empty()) {
      const auto [Directive, DepthBefore] = Entered.pop_back_val();
      if (Depth > DepthBefore)
        Run.Facts.OpeningIncludes.insert(Directive);
    }
  }

  /// Projects define CUDA's keywords away for their CPU builds, which Clang may
  /// be looking at.
  void MacroDefined(const clang::Token &Name,
                    const MacroDirective *Defined) override {
    if (!isOneOf(Name.getIdentifierInfo()->getName(),
                 {"__global__", "__device__", "__host__", "__constant__"}) ||
        !Defined->getPrevious())
      return;
    while (Defined->getPrevious())
      Defined = Defined->getPrevious();
    PP.appendDefMacroDirective(
        Name.getIdentifierInfo(),
        const_cast<MacroInfo *>(Defined->getMacroInfo()));
  }

  void MacroExpands(const clang::Token &Name, const MacroDefinition &,
                    SourceRange, const MacroArgs *) override {
    if (++Expansions > limits::MacroExpansions)
      Run.abandon(Why::TooManyExpansions);
    Run.checkStack();
    if (isRemovedFunction(Name.getIdentifierInfo()->getName()))
      Run.Facts.Names.push_back({Run.spotOf(Name.getLocation()),
                                 Run.siteOf(Name.getLocation()),
                                 NameFact::Macro});
  }

private:
  bool isRemovedFunction(StringRef Name) const {
    return Name.starts_with("cu") &&
           Run.Request.RemovedFunctions.contains(Name);
  }

  void seeName(StringRef Name) {
    if (isRemovedFunction(Name)) {
      Run.Binds.push_back(Run.siteOf(Last));
      if (!Run.spotOf(Last) && Run.siteOf(Last))
        Run.Facts.PastedCalls.push_back(
            {{},
             Run.siteOf(Last),
             "",
             ("a macro pastes '" + Name + "' together").str()});
    }
    // The prelude declares the shim's names, so Clang would not miss its
    // header. The untyped references may have been declared forward.
    if (FollowsShimNamespace && !HasShim && !Name.ends_with("Reference") &&
        Run.fileAt(Last))
      Run.addProblem(Last, "the shim is not included before this line");
    FollowsShimNamespace = Name == "texshim";
  }

  void seeShim() {
    if (!std::exchange(HasShim, true) && Depth > 0)
      Run.addProblem(Last, "the shim is included inside braces");
  }

  Preprocessor &PP;
  Session &Run;
  /// FileNotFound has no location, so the last token before it stands for it.
  SourceLocation Last;
  Spot LastInclude;
  SmallVector<std::pair<Spot, int>> Entered;
  int Depth = 0;
  unsigned Expansions = 0;
  bool HasShim = false, FollowsShimNamespace = false;
};

class ErrorWatcher : public DiagnosticConsumer {
public:
  explicit ErrorWatcher(Session &Run) : Run(Run) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    Run.checkStack();
    if (Info.getID() == diag::err_pp_include_too_deep)
      Run.abandon(Why::IncludesTooDeep);
    if (!Run.SM)
      return;
    std::vector<Problem> &Problems = Run.Facts.Problems;
    const SourceLocation Where = Info.getLocation();
    if (Level < DiagnosticsEngine::Error) {
      // An error inside a template of the prelude belongs to the code that
      // instantiates it.
      if (!Problems.empty() && !Problems.back().Site)
        Problems.back().At = Problems.back().Site = Run.siteOf(Where);
      return;
    }
    const bool IsUndeclared = llvm::is_contained<unsigned>(
        {diag::err_undeclared_var_use, diag::err_unknown_typename,
         diag::err_no_template, diag::err_no_member,
         diag::err_no_member_template, diag::err_typename_nested_not_found,
         diag::err_undeclared_use},
        Info.getID());
    llvm::SmallString<128> Message;
    if (IsUndeclared || Run.Request.DescribesProblems)
      Info.FormatDiagnostic(Message);
    Run.addProblem(Where, "Clang says: " + Message);
    if (IsUndeclared)
      Problems.back().UnknownName =
          Message.str().split('\'').second.split('\'').first;
    if (Info.getID() == diag::err_undeclared_var_use &&
        !Run.MissingHeaders.empty())
      Run.UndeclaredNames.emplace_back(Where, Problems.back().UnknownName);
  }

private:
  Session &Run;
};

} // namespace

void watchPreprocessor(Preprocessor &PP, Session &Run) {
  auto Watcher = std::make_unique<PreprocessorWatcher>(PP, Run);
  PP.setTokenWatcher([Watching = Watcher.get()](const clang::Token &Next) {
    Watching->see(Next);
  });
  PP.addPPCallbacks(std::move(Watcher));
}

std::unique_ptr<DiagnosticConsumer> makeErrorWatcher(Session &Run) {
  return std::make_unique<ErrorWatcher>(Run);
}

} // namespace texmigrate
