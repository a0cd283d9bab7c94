// Options for NVRTC that name an architecture below 7.5. Such a program builds,
// and fails once it compiles a kernel.

#include "Fixups/ArchitectureLists.h"
#include "Fixups/Rules.h"

namespace texmigrate {

/// The digits of a literal such as "-arch=compute_35"; empty for any other.
static StringRef digitsOfOption(StringRef Literal) {
  const auto [Option, Value] = Literal.trim('"').split('=');
  const auto [Prefix, Digits] = Value.split('_');
  return isOneOf(Option, {"-arch", "--gpu-architecture"}) &&
                 isOneOf(Prefix, {"sm", "compute"})
             ? Digits
             : "";
}

void findRunTimeArchitectures(SourceSearch &Search) {
  for (const FileId File : Search.filesWith("nvrtcCompileProgram")) {
    const Lexed &Code = Search.All[File];
    for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size())) {
      const StringRef Digits =
          Code[T].Is == Token::String ? digitsOfOption(Code.text(T)) : "";
      if (!isOldArchitecture(Digits) || !Search.isLive({File, T}))
        continue;
      Blocker &Found =
          Search.report({File, T}, "NVRTC's architecture below 7.5",
                        "compile for 7.5 or later");
      Found.Caveat = "kernels that are compiled at run time no longer serve "
                     "GPUs before Turing (7.5)";
      Found.Fix = {{unsigned(Digits.begin() - Code.Source.begin()), 2, "75"}};
    }
  }
}

} // namespace texmigrate
