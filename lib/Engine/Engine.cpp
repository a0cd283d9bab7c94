#include "Engine/Engine.h"
#include "Engine/ShimCopy.h"
#include "Fixups/Blockers.h"
#include "Scan/Findings.h"
#include "Scan/Suppressions.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

Expected<std::unique_ptr<Workspace>> Workspace::open(Project Input) {
  std::unique_ptr<Workspace> Result(new Workspace(std::move(Input)));
  Expected<Tree> Files = Tree::load(Result->Input, mayMentionApi);
  if (!Files)
    return Files.takeError();
  Result->Files = std::make_unique<Tree>(std::move(*Files));
  Result->All = std::make_unique<Sources>(*Result->Files);
  Result->Found = surveyTree(*Result->All);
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
  if (Error Failure = All->checkLimits())
    return Failure;
  return Result;
}

std::vector<Diagnostic> Workspace::blockerFindings() {
  std::vector<Diagnostic> Result;
  for (const BlockerUse &Use : findBlockers(*All))
    Result.push_back(All->diagnose(Use.File, Use.Offset, Use.Length,
                                   code::OtherBlocker, Severity::Error,
                                   Use.What->Topic + "; " + Use.What->Advice));
  applySuppressions(*All, Result);
  return Result;
}

static void reportBlockers(Sources &All, ArrayRef<BlockerUse> Uses, bool Fixed,
                           Conversion &Result) {
  for (const BlockerUse &Use : Uses) {
    if (Result.Blockers.empty() ||
        Result.Blockers.back().Topic != Use.What->Topic)
      Result.Blockers.push_back({Use.What->Topic, Use.What->Advice});
    BlockerCount &Count = Result.Blockers.back();
    ++(Use.IsFixable ? Count.Fixable : Count.Others);
    if (Use.IsFixable || (!Fixed && Count.Others > 1))
      continue;
    Diagnostic Note =
        All.diagnose(Use.File, Use.Offset, Use.Length, code::OtherBlocker,
                     Severity::Note, Use.What->Topic + "; " + Use.What->Advice);
    if (Count.Others == 1) {
      Count.FirstOther =
          All.describe(Use.File) + ":" + std::to_string(Note.Line);
      Count.Advice = Use.What->Advice;
    }
    if (Fixed)
      Result.Diagnostics.push_back(std::move(Note));
  }
}

static std::vector<ShimPart> partsNeeded(Tree &Files, const ShimNeeds &Needs) {
  std::vector<ShimPart> Parts;
  for (const auto &[Part, Places] : Needs) {
    Parts.push_back(Part);
    if (Part == ShimPart::Driver && llvm::any_of(Places, [&](Place At) {
          return llvm::any_of(Files.unitsOf(At.File), [&](FileId Main) {
            return Files[Main].Kind == FileKind::C;
          });
        }))
      Parts.push_back(ShimPart::DriverForC);
  }
  return Parts;
}

/// Converted code keeps the copy of the shim that it already includes.
static std::string findShimFolder(Sources &All, const Survey &Found,
                                  const Config &Settings) {
  const Project &Input = All.Files.project();
  if (!Settings.ShimDirectory.empty())
    return joinPath(Settings.ShimDirectory, "texshim");
  for (const TypeUse &Type : Found.Types)
    for (const Include &Next : Type.Converted ? All.Files.includes(Type.At.File)
                                              : ArrayRef<Include>())
      if (StringRef(Next.Name).ends_with("texshim/texshim.h") &&
          Next.Targets.size() == 1 && All.Files[Next.Targets[0]].Editable)
        return joinPath(All.Files[Next.Targets[0]].Path, "..");
  return joinPath(Input.Top, "texshim");
}

Expected<Conversion> Workspace::convert(const ConvertOptions &Options) {
  TextureConversion Converted = textures().convert(Options);
  Conversion Result{{},
                    std::move(Converted.Textures),
                    std::move(Converted.Diagnostics),
                    {},
                    std::move(Converted.Advice),
                    findShimFolder(*All, Found, Options.Settings)};
  Editor &Edits = Converted.Edits;
  addShimIncludes(Edits, Converted.Needs, [&](FileId File, ShimPart Part) {
    return Options.Settings.InstalledShim
               ? "<texshim/" + shimHeader(Part).str() + ">"
               : "\"" +
                     relativePath(joinPath(Result.ShimFolder, shimHeader(Part)),
                                  joinPath((*Files)[File].Path, "..")) +
                     "\"";
  });
  if (Options.Blockers != BlockerHandling::Ignore) {
    const std::vector<BlockerUse> Uses = findBlockers(*All);
    reportBlockers(*All, Uses, Options.Blockers == BlockerHandling::Fix,
                   Result);
    if (Options.Blockers == BlockerHandling::Fix)
      fixBlockers(Edits, Uses);
  }
  if (Error Failure = llvm::joinErrors(All->checkLimits(),
                                       Edits.finish().moveInto(Result.Changes)))
    return Failure;

  const std::vector<ShimPart> Parts = partsNeeded(*Files, Converted.Needs);
  if (llvm::is_contained(Parts, ShimPart::DriverForC))
    Result.Advice.push_back(
        "a host is written in C: add " +
        relativePath(Result.ShimFolder, Input.Top) +
        "/driver.cpp to its build, and link with the C++ library");
  if (!Options.Settings.InstalledShim) {
    Expected<ShimChanges> Shim = installShim(Input, Result.ShimFolder, Parts);
    if (!Shim)
      return Shim.takeError();
    llvm::append_range(Result.Changes, Shim->Changes);
    if (!Shim->Kept.empty() && !Parts.empty())
      Result.Advice.push_back(
          relativePath(Shim->Kept, Input.Top) +
          " was changed or is newer, so the shim stays as it is");
  }
  llvm::sort(Result.Changes, [](const FileChange &A, const FileChange &B) {
    return A.Path < B.Path;
  });
  applySuppressions(*All, Result.Diagnostics);
  sortDiagnostics(Result.Diagnostics);
  return Result;
}

Error Workspace::addLeftovers(std::unique_ptr<Workspace> Used,
                              Conversion &Done) {
  Sources &All = *Used->All;
  for (const FileChange &Change : Done.Changes)
    if (const std::optional<FileId> File = All.Files.find(Change.Path))
      All.replace(*File, Change.after());
  Used->Found = surveyTree(All);
  Expected<std::vector<Diagnostic>> Left = Used->findings();
  if (!Left)
    return Left.takeError();
  llvm::erase_if(*Left,
                 [](const Diagnostic &D) { return D.Level == Severity::Note; });
  moveDiagnostics(*Left, Done.Changes, /*Forward=*/false);
  llvm::append_range(Done.Diagnostics, *Left);
  sortDiagnostics(Done.Diagnostics);
  return Error::success();
}

static unsigned moveOffset(unsigned Offset, ArrayRef<Edit> Edits,
                           bool Forward) {
  int64_t Growth = 0;
  for (const Edit &Next : Edits) {
    const int64_t Start = Next.Offset + (Forward ? 0 : Growth),
                  Size = Forward ? Next.Length : int64_t(Next.Text.size());
    if (Offset < Start + Size) {
      Offset = std::min<int64_t>(Offset, Start);
      break;
    }
    Growth += int64_t(Next.Text.size()) - Next.Length;
  }
  return Offset + (Forward ? Growth : -Growth);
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
    for (Diagnostic &Next : InFile)
      Next.locate(Text, Lines, moveOffset(Next.Offset, Change.Edits, Forward),
                  Next.Length);
  }
}

} // namespace texmigrate
