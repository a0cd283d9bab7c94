#include "Scan/Uses.h"

namespace texmigrate {

TokenRange operandOf(const Lexed &Code, TokenId Callee, const Api &Name) {
  const std::optional<CallSyntax> Call = callAfter(Code, Callee);
  if (!Call)
    return {};
  // `surf2Dread<T>(surface, ...)` returns its value, where `surf2Dread(&value,
  // surface, ...)` does not.
  const bool ReturnsValue = Code.text(Callee).ends_with("read") &&
                            Code.next(Callee) != Call->Open &&
                            !Code.is(Code.next(Call->Open), "&");
  const unsigned Index = ReturnsValue ? 0 : Name.Operand;
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Call->Open, Call->Close, Index == 0);
  return Index < Arguments.size() ? Arguments[Index] : TokenRange();
}

Use classifyUse(const Lexed &Code, TokenId Name) {
  TokenRange Whole{Code.qualifiedStart(Name), Name};
  while (Code.is(Code.next(Whole.Last), "[") &&
         Code.closing(Code.next(Whole.Last)))
    Whole.Last = Code.closing(Code.next(Whole.Last));
  if (Code.is(Code.next(Whole.Last), ".") &&
      isFieldName(Code.text(Code.next(Code.next(Whole.Last)))))
    return {Use::Field, 0, Code.next(Code.next(Whole.Last))};
  const TokenId Callee = Code.calleeOf(Code[Name].Bracket);
  const Api *Called = findApi(Code.text(Callee));
  if (!Called || (!Called->isFetch() && Called->Kind != ApiKind::Call) ||
      Code.text(Callee).ends_with("Reference"))
    return {Use::Escape};
  if (!Called->isFetch() && Code.is(Code.prev(Whole.First), "&"))
    Whole.First = Code.prev(Whole.First);
  const TokenRange Operand = operandOf(Code, Callee, *Called);
  if (Operand.First != Whole.First || Operand.Last != Whole.Last)
    return {Use::Escape};
  return {Called->isFetch() ? Use::Fetch : Use::Call, Callee};
}

std::vector<FileId> filesSeeing(const Sources &All, const Survey &Found,
                                const Texture &Of) {
  std::vector<FileId> Result;
  for (const unsigned Index : Of.Declarations)
    llvm::append_range(Result, All.companions(Found.Declarations[Index].File));
  sortUnique(Result);
  return Result;
}

std::vector<Place> mentionsOf(const Sources &All, const Survey &Found,
                              const Texture &Of, ArrayRef<FileId> Within) {
  const bool IsMember = Found.first(Of).isMember();
  All.index(Within);
  std::vector<Place> Result = All.occurrences(Within, Of.Name);
  llvm::erase_if(Result, [&](Place At) {
    const Lexed &Code = All[At.File];
    return (!IsMember && Code.isAny(Code.prev(At.Token), {".", "->"})) ||
           !Code.isCode(At.Token) || Found.Others->isForeign(At) ||
           llvm::any_of(Of.Declarations, [&](unsigned Index) {
             return Found.Declarations[Index].place() == At;
           });
  });
  return Result;
}

TokenRange memberDefinitionAt(const Lexed &Code, TokenId Name) {
  if (!Code.scopeOf(Name).holdsGlobals() || Code[Name].Bracket ||
      !Code.is(Code.prev(Name), "::") || !Code.followsType(Name))
    return {};
  TokenRange Result{Code.statementStart(Name), Name};
  // What comes before `template` is a macro that has no semicolon.
  for (TokenId T = Result.First; T && T < Name; T = Code.next(T))
    if (Code.is(T, "template") && Code.is(Code.next(T), "<")) {
      Result.First = T;
      break;
    }
  while (Code.next(Result.Last) && !Code.is(Result.Last, ";"))
    Result.Last = Code.next(Result.Last);
  return Result;
}

bool isInDeviceCode(const Lexed &Code, TokenId T) {
  const Scope *Function = Code.enclosing(T, Scope::Function);
  return Function && Code.headHas(*Function, {"__global__", "__device__"}) &&
         !Code.headHas(*Function, {"__host__"});
}

bool isInUse(const Sources &All, const Survey &Found) {
  return llvm::any_of(Found.Sites, [&](const Site &Next) {
    const Lexed &Code = All[Next.At.File];
    const TokenId Star = Code.next(Next.At.Token);
    if (!Code.is(Code.prev(Next.At.Token), "struct") || !Code.is(Star, "*"))
      return true;
    // An incomplete type has no members.
    return llvm::any_of(
        All.occurrences(Next.At.File, Code.text(Code.next(Star))),
        [&](TokenId T) {
          return Code.is(Code.next(T), "->") &&
                 isFieldName(Code.text(Code.next(Code.next(T))));
        });
  });
}

Usage usageOf(const Sources &All, const Survey &Found, const Texture &Of,
              PasteShapes *Guess) {
  if (Found.first(Of).InMacro)
    return {true, true};
  Usage Result;
  auto Search = [&](ArrayRef<FileId> Within) {
    for (const Place At : mentionsOf(All, Found, Of, Within)) {
      const Lexed &Code = All[At.File];
      const Use Seen = classifyUse(Code, At.Token);
      Result.Read |= Seen.Is == Use::Fetch || Seen.Is == Use::Escape;
      Result.Bound |=
          Seen.Is == Use::Call
              ? Code.text(Seen.Callee).contains("Bind")
              : Seen.Is == Use::Escape && !isInDeviceCode(Code, At.Token);
    }
    return Result.Bound && Result.Read;
  };
  // The files nearby nearly always settle it, and are lexed already.
  if (Search(Found.first(Of).File))
    return Result;
  const std::vector<FileId> Within = filesSeeing(All, Found, Of);
  if (Search(llvm::to_vector(llvm::make_filter_range(
          Within, [&](FileId F) { return All.Files[F].Interesting; }))) ||
      Search(Within))
    return Result;
  const bool MayBePasted = Guess ? Guess->mayMake(Of.Name, Within)
                                 : All.pastes(Within).canMake(Of.Name);
  return MayBePasted ? Usage{true, true} : Result;
}

} // namespace texmigrate
