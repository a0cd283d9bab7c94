#include "Engine/Engine.h"
#include "Engine/Copies.h"
#include "Engine/LaterCode.h"
#include "Engine/Rejoin.h"
#include "Engine/ShimMove.h"
#include "Engine/ShimPlaces.h"
#include "Engine/Strings.h"
#include "Engine/Unfold.h"
#include "Parse/ParseCache.h"
#include "Plan/HelperText.h"
#include "Scan/Findings.h"
#include "Scan/Suppressions.h"
#include "Style/Style.h"
#include "Support/OffsetMap.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

Expected<std::unique_ptr<Workspace>> Workspace::open(Project Input) {
  // A copy of another workspace's project is an attempt, and more may follow.
  if (Input.Parses)
    Input.Parses->start();
  else
    Input.Parses = std::make_shared<ParseCache>();
  std::unique_ptr<Workspace> Result(new Workspace(std::move(Input)));
  Expected<Tree> Files = Tree::load(Result->Input, mayMentionApi);
  if (!Files)
    return Files.takeError();
  Result->Files = std::make_unique<Tree>(std::move(*Files));
  Result->All = std::make_unique<Sources>(*Result->Files);
  Result->Found = surveyWithoutOwnCalls(*Result->All);
  if (Error Failure = Result->All->checkLimits())
    return Failure;
  return Result;
}

TextureConverter &Workspace::textures() {
  return Textures ? *Textures : Textures.emplace(*All, Found);
}

bool Workspace::hasSourceFiles() const {
  return llvm::any_of(llvm::seq(Files->size()), [&](FileId F) {
    return (*Files)[F].Selected && (*Files)[F].Kind < FileKind::Build;
  });
}

Expected<std::vector<Diagnostic>> Workspace::findings() {
  std::vector<Diagnostic> Result = listFindings(*All, Found);
  if (Error Failure = addLaterFindingsWithCopies(*this, Result))
    return Failure;
  if (Error Failure = All->checkLimits())
    return Failure;
  return Result;
}

Diagnostic diagnoseBlocker(const Sources &All, const Blocker &Found) {
  return All.diagnose(Found.File, Found.Offset, Found.Length,
                      code::OtherBlocker, Severity::Error,
                      Found.title() + "; " + Found.Advice);
}

std::vector<Diagnostic> Workspace::blockerFindings() {
  std::vector<Diagnostic> Result;
  for (const Blocker &Next : findBlockers(*All))
    Result.push_back(diagnoseBlocker(*All, Next));
  return Result;
}

bool Conversion::isPartOfShim(const FileChange &Change) const {
  return llvm::any_of(ShimFolders, [&](const std::string &Folder) {
    return isWithin(Change.Path, Folder);
  });
}

static void handleBlocker(Editor &Edits, Blocker Next, Conversion &Result) {
  const Sources &All = Edits.All;
  Diagnostic Problem = diagnoseBlocker(All, Next);
  const unsigned Line = Problem.Line;
  if (Result.FixesBlockers && !Next.isFixable())
    Result.Diagnostics.push_back(std::move(Problem));
  // If the conversion has taken the code, addLeftovers sees what became of it.
  else if (Result.FixesBlockers && !applyFix(Edits, Next))
    return;
  const FileId File = Next.File;
  Result.Blockers.push_back({std::move(Next), All.describe(File), Line,
                             !isCFamily(All.Files[File].Kind)});
}

/// make would run the version of autotools that wrote the generated files, and
/// stops if that is not installed.
static bool outdatesAutotools(const Tree &Files, const FileChange &Change) {
  StringRef Path = Change.Path;
  return (Path.consume_back("Makefile.am") &&
          Files.find(Path.str() + "Makefile.in")) ||
         (Path.consume_back("configure.ac") &&
          Files.find(Path.str() + "configure"));
}

Expected<Conversion>
Workspace::convertReferences(const ConvertOptions &Options) {
  auto AddIncludes = [](TextureConversion &Converted, ShimPlaces &Shim) {
    Converted.addIncludes(
        [&](FileId File, ShimPart Part) { return Shim.spell(File, Part); });
  };
  return convertUnfolded(
      *this, Options, [&](Workspace &Shown, const ConvertOptions &Asked) {
        return !Asked.Selects && Asked.Settings.Uses == Runtime::Shim
                   ? convertWithStrings(Shown, Asked)
                   : Shown.convertFiles(Asked, AddIncludes);
      });
}

Expected<Conversion> Workspace::convert(const ConvertOptions &Options) {
  Expected<Conversion> Done = convertWithRejoined(*this, Options);
  if (!Done)
    return Done;
  std::vector<FileChange *> Own;
  for (FileChange &Change : Done->Changes)
    if (!Done->isPartOfShim(Change))
      Own.push_back(&Change);
  llvm::append_range(Done->Warnings, applyStyle(*All, Own));
  return Done;
}

Expected<Conversion> Workspace::convertFiles(
    const ConvertOptions &Options,
    function_ref<void(TextureConversion &, ShimPlaces &)> AddIncludes) {
  TextureConversion Converted = textures().convert(Options);
  Conversion Result;
  Result.Textures = Converted.Textures;
  Result.Dump = std::move(Converted.Dump);
  Result.PutsOff = Converted.PutsOff;
  Result.Mixed = std::move(Converted.Mixed);
  Result.FixesBlockers = Options.Blockers == BlockerHandling::Fix;

  ShimPlaces Shim(*All, Options.Settings, Converted.Needs);
  AddIncludes(Converted, Shim);
  Result.Diagnostics = std::move(Converted.Diagnostics);
  Result.Advice = std::move(Converted.Advice);
  if (!Options.Selects && Options.Settings.Uses == Runtime::Shim)
    if (Error Failure =
            moveShim(Converted.Edits, Options.Settings, Shim, Result))
      return Failure;
  if (Options.Blockers != BlockerHandling::Ignore) {
    for (Blocker &Next : findBlockers(*All))
      handleBlocker(Converted.Edits, std::move(Next), Result);
    for (Blocker &Next : Shim.findMissingFromLists()) {
      if (!Result.FixesBlockers)
        Result.Advice.push_back("to ship the shim, " + Next.Advice + " to " +
                                All->describe(Next.File));
      handleBlocker(Converted.Edits, std::move(Next), Result);
    }
  }
  std::vector<FileChange> Edited;
  if (Error Failure = llvm::joinErrors(
          All->checkLimits(), Converted.Edits.finish().moveInto(Edited)))
    return Failure;
  llvm::append_range(Result.Changes, Edited);
  if (llvm::any_of(Result.Changes, [&](const FileChange &Change) {
        return outdatesAutotools(*Files, Change);
      }))
    Result.Advice.emplace_back(
        "the sources of generated autotools files changed; run `autoreconf -i` "
        "if make cannot renew them");
  if (Error Failure = Shim.install(Converted.Helper, Result))
    return Failure;
  llvm::sort(Result.Changes, [](const FileChange &A, const FileChange &B) {
    return A.Path < B.Path;
  });
  applySuppressions(*All, Result.Diagnostics);
  sortDiagnostics(Result.Diagnostics);
  return Result;
}

Error Workspace::applyInMemory(std::unique_ptr<Workspace> &Used,
                               ArrayRef<FileChange> Changes) {
  bool AddsHelper = false;
  for (const FileChange &Change : Changes) {
    const std::optional<FileId> File = Used->All->Files.find(Change.Path);
    const bool IsHelper = llvm::sys::path::filename(Change.Path) == HelperFile;
    if (File)
      Used->All->replace(*File, Change.after());
    AddsHelper |= IsHelper && !File;
    // Expanding macros reads the project again.
    if (File || IsHelper)
      Used->Input.Unsaved[Change.Path] = Change.after();
  }
  // Its textures are only known as such in a tree that has it.
  if (AddsHelper)
    return open(Used->Input).moveInto(Used);
  Used->Textures.reset();
  Used->Found = surveyWithoutOwnCalls(*Used->All);
  return Error::success();
}

Error Workspace::addLeftovers(std::unique_ptr<Workspace> Used,
                              Conversion &Done) {
  if (Error Failure = applyInMemory(Used, Done.Changes))
    return Failure;
  Sources &All = *Used->All;
  Expected<std::vector<Diagnostic>> Left = Used->findings();
  if (!Left)
    return Left.takeError();
  llvm::erase_if(*Left,
                 [](const Diagnostic &D) { return D.Level == Severity::Note; });
  if (Done.FixesBlockers && !Done.Changes.empty())
    for (const Blocker &Next : findBlockers(All))
      if (Next.isFixable())
        Left->push_back(diagnoseBlocker(All, Next));
  moveDiagnostics(*Left, Done.Changes, /*Forward=*/false);
  if (Done.PutsOff)
    llvm::erase_if(*Left, [&](const Diagnostic &D) {
      return D.Code != code::OtherBlocker && Done.PutsOff(D);
    });
  llvm::append_range(Done.Diagnostics, *Left);
  sortDiagnostics(Done.Diagnostics);
  return Error::success();
}

void moveDiagnostics(std::vector<Diagnostic> &Diagnostics,
                     ArrayRef<FileChange> Changes, bool Forward) {
  for (const FileChange &Change : Changes) {
    const auto InFile =
        llvm::make_filter_range(Diagnostics, [&](const Diagnostic &D) {
          return D.Path == Change.Path;
        });
    if (InFile.empty())
      continue;
    const std::string Text =
        Forward ? Change.after() : Change.Before.value_or("");
    const LineTable Lines(Text);
    const OffsetMap Moves(Change.Edits);
    for (Diagnostic &Next : InFile)
      Next.locate(
          Text, Lines,
          (Forward ? Moves.forward(Next.Offset) : Moves.back(Next.Offset))
              .Offset,
          Next.Length);
  }
}

} // namespace texmigrate
