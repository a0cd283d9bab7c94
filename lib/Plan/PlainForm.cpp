#include "Plan/PlainForm.h"

namespace texmigrate {

/// Up to this many textures in a file, each reads best written out in place.
constexpr int MostWrittenOut = 3;

static bool creationWouldRepeat(const Survey &Found, const Cluster &Of) {
  return llvm::count_if(Found.Declarations, [&](const Declaration &Other) {
           return Other.File == Of.first().File;
         }) > MostWrittenOut;
}

/// Creating an object or waiting for the device spoils a capture on any thread,
/// where a bind did not.
static Place findCapture(const Sources &All) {
  for (const StringRef Name : {"cudaStreamBeginCapture", "cuStreamBeginCapture",
                               "cudaStreamBeginCaptureToGraph"})
    for (const FileId File : All.filesMentioning(Name))
      if (isCFamily(All.Files[File].Kind))
        for (const TokenId T : All.occurrences(File, Name))
          if ((!All[File].scopeOf(T).holdsGlobals() ||
               All[File].macroAround(T)) &&
              !All.isDead({File, T}))
            return {File, T};
  return {};
}

PlainBinding planPlainBinding(const PlanInputs &Given, const Cluster &Of,
                              const Threading &Proved, Verdict &Result) {
  if (const Place Capture = findCapture(Given.All))
    Result.reject(Why::StreamMayBeCaptured, Capture);
  const std::variant<BlockBinding, Reason> InBlock =
      planBlockBinding(Given, Of, Proved);
  const auto *Block = std::get_if<BlockBinding>(&InBlock);
  const auto *Failure = std::get_if<Reason>(&InBlock);
  std::variant<HelperBinding, Reason> WithHelper;
  if (suitsHelper(Given, Of, Proved) &&
      (!Block || creationWouldRepeat(Given.Found, Of))) {
    WithHelper = planHelperBinding(Given, Of, Proved);
    if (const auto *Helper = std::get_if<HelperBinding>(&WithHelper)) {
      std::set<Place> Sites = Helper->Types;
      Sites.insert(Helper->Aliases.begin(), Helper->Aliases.end());
      Sites.insert(Helper->Calls.begin(), Helper->Calls.end());
      return {*Helper, std::move(Sites)};
    }
    Failure = std::get_if<Reason>(&WithHelper);
  }
  if (Block)
    return {*Block,
            {Given.Found.Types[Of.first().Type].At,
             {Block->File, Block->Bind},
             {Block->File, Block->Unbind}}};
  // A reason under `#if 0` would not count, yet there is no plan to go on with.
  const bool IsDead = Failure->At && Given.All.isDead(Failure->At);
  Result.reject(Failure->Is, IsDead ? Place() : Failure->At, Failure->Subject);
  return {};
}

} // namespace texmigrate
