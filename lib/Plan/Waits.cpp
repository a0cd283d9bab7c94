#include "Plan/Waits.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

bool mayBeRebound(const Sources &All, const Cluster &Of) {
  unsigned Binds = 0;
  for (const Place At : Of.Mentions) {
    const Lexed &Code = All[At.File];
    if (classifyUse(Code, At.Token).Is != Use::Call)
      continue;
    const Scope &Around = Code.scopeOf(At.Token);
    if (++Binds > 1 || Around.Is != Scope::Function ||
        !Code.is(Around.Name, "main") ||
        Code.isAny(Code.wholeStatementStart(At.Token), {"for", "while", "do"}))
      return true;
  }
  return Of.Escapes;
}

static bool isVolatileMemory(const Sources &All, Place Name) {
  const Lexed &Code = All[Name.File];
  return Code.is(Name.Token, "volatile") ||
         llvm::any_of(
             All.occurrences(Name.File, Code.text(Name.Token)), [&](TokenId T) {
               bool IsVolatile = false;
               for (TokenId Before = Code.prev(T);
                    Code.isName(Before) || Code.isAny(Before, {"*", "&"});
                    Before = Code.prev(Before)) {
                 if (Code.is(Before, "__shared__"))
                   return false;
                 IsVolatile |= Code.is(Before, "volatile");
               }
               return IsVolatile;
             });
}

/// A `while`, or an `if` that leaves an endless loop, whose condition watches
/// memory that the host can change.
static bool polls(const Sources &All, Place Keyword) {
  const Lexed &Code = All[Keyword.File];
  const TokenId Open = Code.next(Keyword.Token),
                Close = Code.is(Open, "(") ? Code.closing(Open) : 0;
  if (!Close || !isInDeviceCode(Code, Open))
    return false;
  if (Code.is(Keyword.Token, "if")) {
    const Scope &Loop = Code.scopeOf(Open);
    const TokenId Action = Code.is(Code.next(Close), "{")
                               ? Code.next(Code.next(Close))
                               : Code.next(Close);
    if (!Code.isLoop(Loop) ||
        !Code.isAny(Code.prev(Code.prev(Loop.Open)), {";", "true", "1"}) ||
        !Code.isAny(Action, {"break", "return"}))
      return false;
  }
  return llvm::any_of(llvm::seq(Open, Close), [&](TokenId T) {
    return Code.isName(T) &&
           (Code.text(T).starts_with("atomic") ||
            (Code.is(T, "load") && Code.isMemberOrQualified(T)) ||
            isVolatileMemory(All, {Keyword.File, T}));
  });
}

Place findCapture(const Sources &All) {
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

std::optional<LongWait> findLongWait(const Sources &All, const Cluster &Of) {
  std::set<StringRef> Folders;
  for (const FileId Main : Of.Units)
    Folders.insert(llvm::sys::path::parent_path(All.Files[Main].Path));
  std::set<FileId> Seen;
  for (const FileId Main : Of.Units)
    Seen.insert(All.Files.closure(Main).begin(), All.Files.closure(Main).end());
  auto CallOf = [&](std::initializer_list<StringRef> Names) {
    for (const StringRef Name : Names)
      for (const FileId File : All.filesMentioning(Name))
        if (isCFamily(All.Files[File].Kind) &&
            !isShimHeader(All.Files[File].Path) &&
            (Seen.contains(File) ||
             Folders.contains(
                 llvm::sys::path::parent_path(All.Files[File].Path))))
          for (const TokenId T : All.occurrences(File, Name))
            if (!All[File].followsType(T) && !All.isDead({File, T}))
              return Place{File, T};
    return Place();
  };
  if (const Place At =
          CallOf({"cudaStreamBeginCapture", "cuStreamBeginCapture"}))
    return LongWait{At, "a stream is captured"};
  // On blocking streams, a launch on the default stream waited for all that
  // anyway.
  if (!CallOf({"cudaStreamCreate", "cudaStreamCreateWithFlags",
               "cudaStreamCreateWithPriority", "cuStreamCreate",
               "cudaStreamPerThread"}))
    return std::nullopt;
  if (const Place At = CallOf({"cudaLaunchHostFunc", "cudaStreamAddCallback",
                               "cuLaunchHostFunc", "cuStreamAddCallback",
                               "cuStreamWaitValue32", "cuStreamWaitValue64",
                               "cudaWaitExternalSemaphoresAsync"}))
    return LongWait{At, "a stream may wait for the host"};
  for (const FileId File : All.filesMentioning("__global__"))
    if (isCFamily(All.Files[File].Kind) &&
        (Seen.contains(File) ||
         Folders.contains(llvm::sys::path::parent_path(All.Files[File].Path))))
      for (const StringRef Keyword : {"while", "if"})
        for (const TokenId T : All.occurrences(File, Keyword))
          if (polls(All, {File, T}))
            return LongWait{{File, T}, "a kernel may wait for the host"};
  return std::nullopt;
}

} // namespace texmigrate
