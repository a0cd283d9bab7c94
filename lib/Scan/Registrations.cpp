#include "Scan/Registrations.h"

namespace texmigrate {

TokenId registrationOf(const Sources &All, const Declaration &Declared,
                       StringRef Macro) {
  const Lexed &Code = All[Declared.File];
  const ArrayRef<TokenId> Uses = All.occurrences(Declared.File, Macro);
  for (const TokenId T :
       llvm::make_range(llvm::upper_bound(Uses, Declared.Last), Uses.end()))
    if (const std::optional<CallSyntax> List = callAfter(Code, T);
        List && Code.next(List->Open) != List->Close &&
        Code.spell(Code.items(List->Open, List->Close).front()) ==
            Code.spell(Declared.Name) &&
        Code[T].Scope == Code[Declared.Head].Scope &&
        Code.isWithinBranch(Code[T].Branch, Code[Declared.Name.First].Branch))
      return T;
  return 0;
}

} // namespace texmigrate
