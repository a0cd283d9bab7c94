// A class cannot have a `__device__` member, so a static texture becomes a
// function that returns one, and each use gains parentheses.

#include "Rewrite/Emitter.h"

namespace texmigrate {

/// Whether `Qualifier::` may mean the class: by its name, a typedef of it, a
/// derived class or a template parameter.
static bool mayNameClass(const Sources &All, Place Qualifier, StringRef Class) {
  const Lexed &Code = All[Qualifier.File];
  if (Code.is(Qualifier.Token, Class))
    return true;
  return llvm::any_of(
      All.occurrences(All.companions(Qualifier.File),
                      Code.text(Qualifier.Token)),
      [&](Place At) {
        const Lexed &Other = All[At.File];
        if (At.File == Qualifier.File &&
            Other.isAny(Other.prev(At.Token), {"class", "typename"}) &&
            Other.isAny(Other.next(At.Token), {",", ">", "="}))
          return true;
        const TokenId Head = Other.statementStart(At.Token);
        if (!Other.isAny(Head, {"typedef", "using"}) &&
            !Other.isAny(Other.prev(At.Token), {"struct", "class"}))
          return false;
        for (TokenId T = Head; T && !Other.isAny(T, {";", "{"});
             T = Other.next(T))
          if (Other.is(T, Class))
            return true;
        return false;
      });
}

static bool namesMember(const Sources &All, Place At, StringRef Class) {
  const Lexed &Code = All[At.File];
  if (Code.is(Code.prev(At.Token), "::")) {
    const TokenId Qualifier = Code.qualifierOf(At.Token);
    return Qualifier && mayNameClass(All, {At.File, Qualifier}, Class);
  }
  if (Code.is(Code.next(At.Token), "(") || Code.followsType(At.Token))
    return false;
  if (Code.isAny(Code.prev(At.Token), {".", "->"}) &&
      !Code.is(Code.prev(Code.prev(At.Token)), "this"))
    return Code.is(Code.next(At.Token), ".")
               ? isFieldName(Code.text(Code.next(Code.next(At.Token))))
               : findApi(Code.text(Code.calleeOf(Code[At.Token].Bracket))) !=
                     nullptr;
  for (unsigned S = Code[At.Token].Scope; S; S = Code.Scopes[S].Parent) {
    const Scope &Around = Code.Scopes[S];
    if (Around.Is == Scope::Class && Code.headHas(Around, {Class}))
      return true;
    for (TokenId T = Around.Is == Scope::Function
                         ? Code.qualifiedStart(Around.Name)
                         : 0;
         T && T < Around.Name; T = Code.next(T))
      if (Code.is(T, Class))
        return true;
  }
  return false;
}

void emitStaticMember(Emitter &Out, const Cluster &Of,
                      const Declaration &Declared) {
  const Lexed &Home = Out.All[Declared.File];
  const TypeUse &Type = Out.Found.Types[Declared.Type];
  const StringRef Class = Home.text(Home.scopeOf(Declared.Name.First).Name);
  const auto Index =
      llvm::count_if(Out.Found.Declarations, [&](const Declaration &Other) {
        return Other.File == Declared.File &&
               Home[Other.Name.First].Scope ==
                   Home[Declared.Name.First].Scope &&
               Other.Name.First < Declared.Name.First;
      });
  for (TokenId T = Declared.Head; T < Declared.Name.First; T = Home.next(T))
    if (!Type.Whole.contains(T) &&
        Home.isAny(T, {"const", "inline", "__device__", "__constant__"}))
      Out.Edits.removeWord({Declared.File, T});
  Out.Edits.insertBefore({Declared.File, Type.Whole.First},
                         "__host__ __device__ ");
  Out.Edits.insertBefore({Declared.File, Declared.Name.First}, "&");
  const std::string Body =
      "() { return texshim::staticMember<" + convertedType(Home, Type) + ", " +
      Class.str() + (Index ? ", " + std::to_string(Index) : "") + ">(); }";
  if (Home.is(Home.next(Declared.Last), ";"))
    Out.Edits.replace(Declared.File,
                      {Home.next(Declared.Name.Last), Home.next(Declared.Last)},
                      Body);
  else
    Out.Edits.insertAfter(Declared.place(), Body);
  Out.needShim(Declared.place());

  for (const Place At : Of.Mentions) {
    const Lexed &Code = Out.All[At.File];
    if (!namesMember(Out.All, At, Class) || Out.Edits.isGone(At))
      continue;
    if (const TokenRange Definition = memberDefinitionAt(Code, At.Token))
      Out.Edits.remove(At.File, Definition);
    else
      Out.Edits.insertAfter(At, "()");
  }
}

} // namespace texmigrate
