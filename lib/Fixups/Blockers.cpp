#include "Fixups/Blockers.h"
#include "Fixups/Helpers.h"
#include "Fixups/Rules.h"
#include "Scan/Suppressions.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

std::string Blocker::title() const {
  return (Topic + " (" + llvm::join(Subjects, ", ") + ")").str();
}

/// A build file can repeat one flag dozens of times.
static bool mergeInto(Blocker &Earlier, const Blocker &Next) {
  if (Earlier.File != Next.File || Earlier.Topic != Next.Topic ||
      Earlier.isFixable() != Next.isFixable())
    return false;
  llvm::append_range(Earlier.Subjects, Next.Subjects);
  sortUnique(Earlier.Subjects);
  llvm::append_range(Earlier.Fix, Next.Fix);
  return true;
}

std::vector<Blocker> findBlockers(Sources &All) {
  SourceSearch Code(All);
  for (const auto Rule :
       {findRenamedNames, findDeviceProperties, findChangedSignatures,
        findFftErrors, findDeviceFunctions, findLostOverloads, findFunctorBases,
        findCubNames, findThrustNames, findPinnedAllocators, findCudaNamespaces,
        findLostIncludes, findMovedHeaders, findRegisterKeywords,
        findExceptionLists, findWarpFunctions, findNppCalls, findRemovedNames,
        findRunTimeArchitectures})
    Rule(Code);
  BuildSearch Builds(All);
  findKernelTemplates(Code, Builds);
  for (const auto Rule : {findOldArchitectures, findComposedArchitectures,
                          findArchitecturePatterns, findOldStandards,
                          findCcclFolders, findNvtxLibraries, findCLinkers})
    Rule(Builds);

  Suppressions Silenced(All);
  std::vector<Blocker> Result;
  for (Blocker &Next : Code.Found)
    if (!Silenced.isSuppressed(Next.File, Next.Offset))
      Result.push_back(std::move(Next));
  for (Blocker &Next : Builds.Found)
    if (!Silenced.isSuppressed(Next.File, Next.Offset) &&
        (Result.empty() || !mergeInto(Result.back(), Next)))
      Result.push_back(std::move(Next));
  return Result;
}

static bool isTaken(const Editor &Edits, FileId File, const Edit &Wanted) {
  const Lexed &Code = Edits.All[File];
  for (TokenId T = Code.tokenAt(Wanted.Offset);
       T && T < Code.Tokens.size() &&
       Code[T].Offset < Wanted.Offset + Wanted.Length;
       ++T)
    if (Edits.isGone({File, T}))
      return true;
  return false;
}

bool applyFix(Editor &Edits, const Blocker &Found) {
  if (isCFamily(Edits.All.Files[Found.File].Kind) &&
      llvm::any_of(Found.Fix, [&](const Edit &Next) {
        return isTaken(Edits, Found.File, Next);
      }))
    return false;
  for (const Edit &Next : Found.Fix)
    Edits.replace(Found.File, Next.Offset, Next.Offset + Next.Length,
                  Next.Text);
  return true;
}

std::vector<FileId> filesThatDependOnVersion(Sources &All) {
  std::vector<FileId> Result = filesIncludingCccl(All);
  for (const FileId File : All.filesMentioning(HelperMark))
    if (All.Files.text(File).contains(HelperMark))
      Result.push_back(File);
  return Result;
}

} // namespace texmigrate
