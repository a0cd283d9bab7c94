// A functor may be a function template's argument, as in `kernel<Reader>`. The
// template's parameter is then followed as the class would be, and every other
// class that is given for it changes too.

#include "Plan/Threader.h"
#include "Scan/ObjectTemplates.h"

namespace texmigrate {

/// The template parameters of the function that is declared at `Name`.
static SmallVector<TokenRange, 4> templateHeadOf(const Lexed &Code,
                                                 TokenId Name) {
  const TokenId Start = Code.statementStart(Name), Open = Code.next(Start);
  return Code.is(Start, "template") && Code.is(Open, "<")
             ? Code.items(Open, Code.closingAngle(Open), true)
             : SmallVector<TokenRange, 4>();
}

static bool isTypeParameter(const Lexed &Code, TokenRange Parameter) {
  return Code.isAny(Parameter.First, {"class", "typename"}) &&
         Code.next(Parameter.First) == Parameter.Last;
}

/// False unless `At` is a whole argument of a function template.
bool Threader::followTemplateArgument(const Unit &In, Place At) {
  const Lexed &Code = All[At.File];
  if (!Code.isAny(Code.prev(At.Token), {"<", ","}) ||
      !Code.isAny(Code.next(At.Token), {",", ">"}))
    return false;
  for (TokenId T = At.Token, Start = Code.statementStart(T); T > Start; --T)
    if (Code.is(T, "<") && Code.closingAngle(T) > At.Token) {
      const SmallVector<TokenRange, 4> Arguments =
          templateArgumentsOf(In.View, {At.File, Code.prev(T)});
      const auto *Own = llvm::find_if(
          Arguments, [&](TokenRange Next) { return Next.First == At.Token; });
      const StringRef Template = Code.text(Code.prev(T));
      if (Own == Arguments.end() || In.functionsNamed(Template).empty())
        return false;
      followTypeParameter(In, Template, Own - Arguments.begin());
      return true;
    }
  return false;
}

/// False unless it is a functor, or a parameter of the template around it.
bool Threader::followGivenType(const Unit &In, Place Given) {
  const Lexed &Code = All[Given.File];
  const StringRef Name = All.text(Given);
  if (const Scope *Body = Code.enclosing(Given.Token, Scope::Function))
    for (const auto &[Index, Parameter] :
         llvm::enumerate(templateHeadOf(Code, Body->Name)))
      if (Code.is(Parameter.Last, Name)) {
        followTypeParameter(In, Code.text(Body->Name), Index);
        return true;
      }
  bool IsFunctor = false;
  for (const Function Next : In.functionsNamed("operator()"))
    if (Next->Class == Name) {
      IsFunctor = true;
      change(*Next.Fact);
    }
  return IsFunctor;
}

/// False unless the parameter is handed on, or declares a variable that is only
/// called.
bool Threader::followParameterUse(const Unit &In, Place At, const Scope &Body) {
  const Lexed &Code = All[At.File];
  if (followTemplateArgument(In, At))
    return true;
  const TokenId Variable = Code.next(At.Token);
  if (At.Token < Body.Open || Code[At.Token].Bracket ||
      !Code.isName(Variable) || !Code.is(Code.next(Variable), ";"))
    return false;
  for (const TokenId T : All.occurrences(At.File, Code.text(Variable))) {
    if (T <= Variable || T > Body.Close)
      continue;
    if (T > Code.scopeOf(Variable).Close || !Code.is(Code.next(T), "(") ||
        Code.isMemberOrQualified(T) || Code.followsType(T))
      return false;
    forEachFunctionAround(In, {At.File, T}, [&](Function Around, Place Site) {
      need(In, Around, Site);
    });
    addList({At.File, T}, Code.next(T), In.functionsNamed("operator()"));
  }
  return true;
}

void Threader::followTypeParameter(const Unit &In, StringRef Template,
                                   size_t Index) {
  if (!TypeParameters.emplace(In.View.Main, Template, Index).second)
    return;
  auto PassedOn = [&](Place At) {
    Result.reject(Why::FunctorPassedOn, At, FollowedFunctor);
  };
  if (All.pastes(In.View.Files.vec()).canMake(Template))
    return Result.reject(Why::NameMayBePasted, {}, Template);
  for (const Place At : All.occurrences(In.View.Files, Template)) {
    const Lexed &Code = All[At.File];
    // Another unit could give it a class of its own.
    if (Code[At.Token].Directive || All.Files.unitsOf(At.File).size() > 1)
      return PassedOn(At);
    if (!Code.is(Code.next(At.Token), "(")) {
      const SmallVector<TokenRange, 4> Given = templateArgumentsOf(In.View, At);
      if (Index >= Given.size() || Given[Index].First != Given[Index].Last ||
          definitionAt(Code, At.Token) ||
          !followGivenType(In, {At.File, Given[Index].First}))
        return PassedOn(At);
      continue;
    }
    const SmallVector<TokenRange, 4> Head = templateHeadOf(Code, At.Token);
    if (Index >= Head.size() || !isTypeParameter(Code, Head[Index]))
      return PassedOn(At);
    const Scope *Body = definitionAt(Code, At.Token);
    if (!Body)
      continue;
    const StringRef Parameter = Code.text(Head[Index].Last);
    for (const Place Use : All.occurrences(In.View.Files, Parameter)) {
      const bool IsInside = Use.File == At.File &&
                            Head[Index].Last < Use.Token &&
                            Use.Token < Body->Close;
      if (All[Use.File][Use.Token].Directive ||
          (IsInside && !followParameterUse(In, Use, *Body)))
        return PassedOn(Use);
    }
  }
}

} // namespace texmigrate
