#include "Strings/NvrtcHeader.h"
#include "Support/Embedded.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

static bool isNeverTakenByNvrtc(StringRef Directive) {
  return Directive.starts_with("#ifndef __CUDACC_RTC__") ||
         Directive.starts_with("#ifdef TEXSHIM_RESTORES_MACROS") ||
         Directive.starts_with("#ifdef TEXSHIM_HAS_HOST") ||
         (Directive.starts_with("#if ") && !Directive.contains("||") &&
          (Directive.contains("&& !defined(__CUDACC_RTC__)") ||
           Directive.contains("&& defined(TEXSHIM_HAS_HOST)")));
}

/// Without comment lines and the host's code. Some compilers limit a string to
/// 64 KiB, which the whole file exceeds.
static std::vector<StringRef> linesForNvrtc(StringRef Header) {
  std::vector<StringRef> Result;
  unsigned Skipped = 0; // The depth within a branch that is left out.
  for (const StringRef Line : llvm::split(Header, '\n')) {
    if (Skipped == 1 && (Line.starts_with("#el") || Line.starts_with("#endif")))
      Skipped = 0;
    if (Skipped) {
      Skipped += unsigned(Line.starts_with("#if"));
      Skipped -= unsigned(Line.starts_with("#endif"));
    } else if (!Line.empty() && !Line.ltrim().starts_with("//")) {
      Result.push_back(Line);
      Skipped = unsigned(isNeverTakenByNvrtc(Line));
    }
  }
  return Result;
}

std::string makeNvrtcHeader() {
  std::string Quoted;
  llvm::raw_string_ostream OS(Quoted);
  llvm::ListSeparator Break("\n");
  for (const StringRef Line :
       linesForNvrtc(embeddedText("lib/Runtime/texshim/texshim.h"))) {
    OS << Break << "    \"";
    OS.write_escaped(Line) << "\\n\"";
  }
  const auto [Before, After] =
      embeddedText("lib/Runtime/nvrtc.h.in").split("@SHIM@");
  return (Before + Quoted + After).str();
}

} // namespace texmigrate
