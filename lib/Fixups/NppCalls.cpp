// NPP 13 has no current stream: each function takes a context. Which stream a
// call ran on depends on every nppSetStream before it, so there is no fix.

#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// Functions that only compute on the host never had a form with a context.
static bool needsContext(StringRef Name) {
  const bool IsForSignals = Name.starts_with("npps");
  if ((!Name.consume_front("nppi") && !Name.consume_front("npps")) ||
      Name.empty() || !llvm::isUpper(Name.front()) || !Name.contains('_') ||
      Name.ends_with("_Ctx"))
    return false;
  const StringRef Operation = Name.split('_').first;
  if (Operation.starts_with("Get") ||
      isOneOf(Operation, {"Malloc", "EvenLevelsHost"}))
    return false;
  if (!Name.contains("Get") || !Name.contains("Size"))
    return true;
  if (IsForSignals)
    return Operation != "IntegralGetBufferSize";
  return isOneOf(Operation,
                 {"HistogramEvenGetBufferSize", "HistogramRangeGetBufferSize",
                  "FilterMedianGetBufferSize"}) ||
         (Operation.ends_with("GetBufferHostSize") &&
          !Operation.starts_with("Resize"));
}

void findNppCalls(SourceSearch &Search) {
  constexpr llvm::StringLiteral Topic = "NPP without a context";
  const Sources &All = Search.All;
  std::vector<FileId> Files;
  for (const StringRef Word : {"npp", "nppi", "npps", "NppiSize", "NppStatus",
                               "Npp8u", "Npp32f", "NPP_SUCCESS"})
    llvm::append_range(Files, Search.filesWith(Word));
  sortUnique(Files);
  for (const FileId File : Files) {
    const Lexed &Code = All[File];
    for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size()))
      if (Code.isName(T) && needsContext(Code.text(T)) &&
          Search.isLive({File, T}) && !Search.isOwnName({File, T}) &&
          !Search.otherArmMentions({File, T}, Code.text(T).str() + "_Ctx"))
        Search.report(
            {File, T}, Topic,
            "call " + Code.text(T) +
                "_Ctx, with an NppStreamContext as its last argument");
  }
  for (const StringRef Name :
       {"nppSetStream", "nppGetStream", "nppGetStreamContext", "nppGetGpuName",
        "nppGetGpuNumSMs", "nppGetMaxThreadsPerBlock", "nppGetMaxThreadsPerSM"})
    for (const Place At : Search.uses(Name))
      Search.report(At, Topic,
                    "fill an NppStreamContext yourself, from the stream and "
                    "cudaGetDeviceProperties");
}

} // namespace texmigrate
