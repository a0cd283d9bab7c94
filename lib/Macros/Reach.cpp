#include "Macros/Reach.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Signatures.h"
#include "Scan/Uses.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// The names through which other code gets to the mention. A 0 among them
/// stands for one that is not known.
static SmallVector<TokenId, 2> usersOf(const Sources &All,
                                       ArrayRef<FileId> Within, Place At) {
  const Lexed &Code = All[At.File];
  if (const Directive *Macro = Code.macroAround(At.Token))
    return {Macro->Argument};
  const Scope *Function = Code.enclosing(At.Token, Scope::Function),
              *Class = Code.enclosing(At.Token, Scope::Class);
  const TokenId Owner = ownerOfList(Code, Code[At.Token].Bracket);
  SmallVector<TokenId, 2> Users;
  if (Function || signatureAt(All, {At.File, Owner})) {
    const TokenId Name = Function ? Function->Name : Owner;
    if (Code.isName(Name) && !headMayHave(All, Within, {At.File, Name},
                                          {"__global__", "__device__"}))
      return {};
    if (!Code.is(Name, "operator"))
      Users.push_back(Code.isName(Name) ? Name : 0);
    if (const TokenId Qualifier = Code.qualifierOf(Name))
      Users.push_back(Qualifier);
  } else if (!Class && !signatureAt(All, At) &&
             !Code.text(Owner).starts_with("TEXSHIM_") &&
             (Code[At.Token].Bracket ||
              !Code.scopeOf(At.Token).holdsGlobals())) {
    return {0};
  }
  if (Class)
    Users.push_back(Class->Name);
  return Users;
}

bool mayReachFile(const Sources &All, const Survey &Found, const Texture &Of,
                  function_ref<bool(FileId)> Test) {
  if (Found.first(Of).InMacro)
    return true;
  const std::vector<FileId> Within = ownFilesSeeing(All, Found, Of);
  const Pastes &Pasted = All.pastes(filesSeeing(All, Found, Of));
  std::set<StringRef> Followed = {Of.Name};
  for (std::vector<StringRef> Pending = {Of.Name}; !Pending.empty();) {
    const StringRef Name = Pending.back();
    Pending.pop_back();
    if (Pasted.canMake(Name))
      return true;
    for (const Place At : All.occurrences(Within, Name)) {
      const Lexed &Code = All[At.File];
      if (Test(At.File))
        return true;
      if (Code.isCode(At.Token))
        for (const TokenId User : usersOf(All, Within, At)) {
          if (!User)
            return true;
          if (Followed.insert(Code.text(User)).second)
            Pending.push_back(Code.text(User));
        }
    }
  }
  return false;
}

} // namespace texmigrate
