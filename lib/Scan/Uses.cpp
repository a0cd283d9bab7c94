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
    return {Use::Field};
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

std::vector<FileId> filesSeeing(Sources &All, const Survey &Found,
                                const Texture &Of) {
  std::vector<FileId> Result;
  for (const unsigned Index : Of.Declarations)
    llvm::append_range(Result, All.companions(Found.Declarations[Index].File));
  sortUnique(Result);
  return Result;
}

std::vector<Place> mentionsOf(Sources &All, const Survey &Found,
                              const Texture &Of, ArrayRef<FileId> Within) {
  const Storage Lives = Found.first(Of).Lives;
  const bool IsMember =
      Lives == Storage::Member || Lives == Storage::StaticMember;
  All.index(Within);
  std::vector<Place> Result = All.occurrences(Within, Of.Name);
  llvm::erase_if(Result, [&](Place At) {
    const Lexed &Code = All[At.File];
    return (!IsMember && Code.isAny(Code.prev(At.Token), {".", "->"})) ||
           Code.isMacroParameter(At.Token) ||
           (Code[At.Token].Directive && !Code.macroAround(At.Token)) ||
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

Usage usageOf(Sources &All, const Survey &Found, const Texture &Of) {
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
  return Pastes(All, Within).canMake(Of.Name) ? Usage{true, true} : Result;
}

Pastes::Pastes(Sources &All, ArrayRef<FileId> Within) {
  // The pieces are the operands of `##`, the arguments of macros that lead to
  // one, and whatever those arguments may expand to.
  std::vector<StringRef> Pasting, Arguments;
  std::set<StringRef> SeenPasting;
  auto AddPasting = [&](const Lexed &Code, const Directive &Macro) {
    if (SeenPasting.insert(Code.text(Macro.Argument)).second)
      Pasting.push_back(Code.text(Macro.Argument));
  };
  auto AddPiece = [&](const Lexed &Code, TokenId T) {
    if (Code[T].Is != Token::Punctuation && !Code.isMacroParameter(T) &&
        Pieces.insert(Code.text(T)).second)
      Arguments.push_back(Code.text(T));
  };
  for (const FileId File : Within) {
    if (!All.hasPastes(File))
      continue;
    const Lexed &Code = All[File];
    for (const Directive &Macro : Code.Directives) {
      for (TokenId T = Macro.Body; T; T = Code.next(T)) {
        if (!Code.is(T, "##") || Code.is(Code.prev(T), ","))
          continue;
        AddPasting(Code, Macro);
        AddPiece(Code, Code.prev(T));
        AddPiece(Code, Code.next(T));
      }
    }
  }
  for (size_t Done = 0; Done < Pasting.size(); ++Done) {
    for (const Place At : All.occurrences(Within, Pasting[Done])) {
      const Lexed &Code = All[At.File];
      const Directive *Macro = Code.macroAround(At.Token);
      if (Code[At.Token].Directive && !Macro)
        continue;
      const TokenId Open = Code.next(At.Token),
                    Close = Code.is(Open, "(") ? Code.closing(Open) : 0;
      if (Macro && !Close)
        AddPasting(Code, *Macro);
      // Only the ends of an argument can be pasted.
      for (const TokenRange Argument : Code.items(Open, Close)) {
        for (const TokenId End : {Argument.First, Argument.Last}) {
          AddPiece(Code, End);
          if (Macro && Code.isMacroParameter(End))
            AddPasting(Code, *Macro);
        }
      }
    }
  }
  for (size_t Done = 0; Done < Arguments.size(); ++Done)
    for (const Place At : All.macrosNamed(Within, Arguments[Done]))
      for (TokenId T =
               All[At.File].Directives[All[At.File][At.Token].Directive].Body;
           T; T = All[At.File].next(T))
        AddPiece(All[At.File], T);
}

bool Pastes::canMake(StringRef Name) const {
  if (Pieces.empty())
    return false;
  llvm::BitVector Reached(Name.size() + 1);
  Reached.set(0);
  for (size_t From = 0; From < Name.size(); ++From)
    for (size_t To = From + 1; Reached[From] && To <= Name.size(); ++To)
      if (To - From < Name.size() && Pieces.contains(Name.slice(From, To)))
        Reached.set(To);
  return Reached[Name.size()];
}

} // namespace texmigrate
