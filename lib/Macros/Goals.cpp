#include "Macros/Goals.h"
#include "Macros/Copies.h"
#include "Scan/Uses.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// Past this many tokens, the code is generated rather than written, and its
/// lists would grow by dozens of handles.
constexpr size_t MostPieces = 50000;

Goal::Goal(const Sources &All, const Survey &Found, const Texture &Of,
           ExpandedUses &Expander)
    : Of(Of), All(All), Found(Found), Expander(Expander),
      Within(filesSeeing(All, Found, Of)) {}

/// A name that goes to a macro can be launched or declared there.
void Goal::want(StringRef Name) {
  if (!Names.emplace(Name).second)
    return;
  for (const Place At : All.occurrences(Within, Name)) {
    const Lexed &Code = All[At.File];
    const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket);
    if (Code.isCode(At.Token) && Code.isAny(Code.prev(At.Token), {"(", ","}) &&
        Code.isAny(Code.next(At.Token), {",", ")", "<"}) &&
        Expander.hidesSomething(At.File, Code.text(Callee)))
      llvm::append_range(Pending,
                         Expander.leadingTo(Place{At.File, Callee}, Within));
  }
}

bool Goal::add(Place At) {
  const ExpandedUse *Use = Pieces > MostPieces ? nullptr : Expander.at(At);
  if (!Use || !Uses.insert(At).second)
    return Use;
  // A macro can only be edited if each of its uses is known to agree. A unit
  // that does not see the texture may still name its kernel by one.
  if (Macros.insert(All.text(At)).second) {
    const ArrayRef<FileId> Users =
        All.companions(Use->Arms.front().Frames[1].Of.File);
    llvm::append_range(
        Pending,
        Expander.leadingTo(All.occurrences(Users, All.text(At)), Users));
  }
  for (const Expansion &Arm : Use->Arms) {
    Pieces += Arm.Pieces.size();
    for (const auto &[Index, Next] : llvm::enumerate(Arm.Pieces)) {
      const bool IsDefinedHere = Index && Index + 1 < Arm.Pieces.size() &&
                                 Arm.Pieces[Index - 1].Text == "void" &&
                                 Arm.Pieces[Index + 1].Text == "(";
      if (Next.IsName && (Next.IsPasted || IsDefinedHere))
        want(Next.Text);
    }
  }
  return true;
}

/// False if they are too many.
bool Goal::addRelatedUses() {
  auto PastesName = [&](const Expansion &Arm) {
    return llvm::any_of(Arm.Pieces, [&](const Piece &Next) {
      return Next.IsPasted && Names.contains(Next.Text);
    });
  };
  for (size_t Known = 0; Known != Names.size() || !Pending.empty();) {
    Known = Names.size();
    for (const Place At : Expander.pasting(Within))
      if (const ExpandedUse *Use = Expander.at(At);
          Use && llvm::any_of(Use->Arms, PastesName))
        Pending.push_back(At);
    for (const Place At : std::exchange(Pending, {}))
      add(At);
  }
  return Pieces <= MostPieces;
}

bool Goal::revealTexture() {
  for (const Declaration &Next : Found.declarationsOf(Of)) {
    if (!Next.InMacro) {
      Names.insert(Next.Identifier);
      continue;
    }
    const std::vector<Place> Declaring =
        Expander.leadingTo(Place{Next.File, Next.Name.First}, Within);
    if (!llvm::all_of(Declaring, [&](Place At) { return add(At); }))
      return false;
  }
  llvm::append_range(Pending, usesPicking(All, Within, Of.Name));
  return addRelatedUses() && !Uses.empty();
}

void Goal::revealAt(Place At) {
  const Lexed &Code = All[At.File];
  auto Suspect = [&](TokenId T) {
    if (Code.macroAround(T) || !All.macrosNamed(Within, Code.text(T)).empty())
      llvm::append_range(Pending,
                         Expander.leadingTo(Place{At.File, T}, Within));
  };
  if (const Scope *Function = Code.enclosing(At.Token, Scope::Function))
    for (TokenId T = Function->Head; T && T < Function->Open; T = Code.next(T))
      if (!Code[T].Bracket && Code.is(Code.next(T), "("))
        Suspect(T);
  // After a macro without a list, a function's body looks like a block.
  for (const Scope *Block = &Code.scopeOf(At.Token); Block->Is == Scope::Block;
       Block = &Code.Scopes[Block->Parent])
    if (Code.Scopes[Block->Parent].holdsGlobals())
      Suspect(Code.prev(Block->Open));
  // While a macro that fetches in some copies stays, all get the handle.
  if (!isCopy(All.Files[At.File].Path) ||
      llvm::none_of(Pending, [&](Place Use) {
        return !Uses.contains(Use) && Expander.at(Use);
      }))
    Suspect(At.Token);
}

bool Goal::revealFunction(Place At, StringRef Name) {
  const size_t Known = Uses.size();
  if (At)
    revealAt(At);
  if (!Name.empty() && Name != Of.Name) {
    want(Name);
    if (!All.macrosNamed(Within, Name).empty())
      llvm::append_range(
          Pending, Expander.leadingTo(All.occurrences(Within, Name), Within));
  }
  return addRelatedUses() && Uses.size() > Known;
}

std::set<std::pair<std::string, std::string>>
namesMadeByMacros(Sources &All, const Survey &Found) {
  std::set<std::pair<std::string, std::string>> Result;
  ExpandedUses Expander(All, Found);
  auto AddNames = [&](const Declaration &Of, FileId File,
                      const Expansion &Arm) {
    for (const Piece &Next : Arm.Pieces)
      if (llvm::is_contained(Arm.placesOf(Next, File), Of.place()))
        Result.emplace(Next.Text, Of.Identifier);
  };
  for (const Declaration &Next : Found.Declarations)
    if (Next.InMacro)
      for (const Place At : Expander.leadingTo(
               Place{Next.File, Next.Name.First}, All.companions(Next.File)))
        if (const ExpandedUse *Use = Expander.at(At))
          for (const Expansion &Arm : Use->Arms)
            AddNames(Next, At.File, Arm);
  return Result;
}

} // namespace texmigrate
