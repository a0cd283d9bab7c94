// What `check` says about old-style uses of converted textures.

#include "Scan/ConvertedCode.h"
#include "Scan/Handles.h"
#include "Scan/HeldHandles.h"
#include "Scan/Uses.h"

namespace texmigrate {

static std::string describeGap(const Sources &All, HandleFlow::Gap Missing,
                               StringRef Texture) {
  const std::string Handle = ("'" + Texture + "'").str(),
                    Here = ("'" + All.text(Missing.At) + "'").str();
  switch (Missing.Is) {
  case HandleFlow::Gap::NoParameter:
    return Handle + " is now passed as a parameter, which this function lacks";
  case HandleFlow::Gap::NoFetchType:
    return Handle + " is now an object, whose fetch has to name its type";
  case HandleFlow::Gap::NoOverload:
    return "the helper does not have this fetch for " + Handle + " yet";
  case HandleFlow::Gap::NoArgument:
    return Here + " now takes " + Handle + ", which is not passed here";
  case HandleFlow::Gap::Prototype:
    return Here + " now takes " + Handle + ", which this declaration lacks";
  case HandleFlow::Gap::Address:
    return Here + " now takes " + Handle +
           ", which a launch through its address would not pass";
  case HandleFlow::Gap::Stale:
    return "the arguments of " + Here +
           " may not hold the current binding of " + Handle;
  case HandleFlow::Gap::Rebound:
    return Here + " may change " + Handle +
           " after this launch has taken its handle";
  case HandleFlow::Gap::Rival:
    return "only some overloads of " + Here + " take " + Handle +
           ", which may change the one that this call means";
  case HandleFlow::Gap::OtherType:
    return "this fetch names another type than " + Handle + " gives";
  }
  llvm_unreachable("all kinds are handled");
}

void addUncalledMembers(const Sources &All, const Survey &Found,
                        std::vector<Diagnostic> &Findings) {
  for (const TypedName &Member : Found.TypedNames) {
    const Lexed &Home = All[Member.At.File];
    const Scope *Body = definitionAt(Home, Member.At.Token);
    if (!Body || !Found.Types[Member.Type].Converted ||
        llvm::none_of(llvm::seq(Body->Open, Body->Close),
                      [&](TokenId T) { return Home.is(T, "staticMember"); }))
      continue;
    const StringRef Class = Home.text(Home.scopeOf(Member.At.Token).Name);
    for (const Place At :
         All.occurrences(All.companions(Member.At.File), All.text(Member.At)))
      if (const Lexed &Code = All[At.File];
          Code.is(Code.qualifierOf(At.Token), Class) &&
          !Code.is(Code.next(At.Token), "(") && !All.isDead(At) &&
          !Found.Others->isForeign(At) && !Found.Guards->isOnlyForOldCuda(At) &&
          !Code.isInUsingDeclaration(At.Token))
        Findings.push_back(
            All.diagnose(At, code::MissingHandle, Severity::Error,
                         "'" + All.text(At) + "' is now a function; call it"));
  }
}

void addMissingHandles(const Sources &All, const Survey &Found,
                       const Texture &Of, const HandleFlow &Flow,
                       std::vector<Diagnostic> &Findings) {
  checkHeldHandles(All, Found, Of, Findings);
  const StringRef Advice =
      takesHelper(All, Found, Of) ? "; run `rewrite --runtime=none`" : "";
  for (const HandleFlow::Gap Missing : Flow.Gaps)
    Findings.push_back(
        All.diagnose(Missing.At, code::MissingHandle, Severity::Error,
                     describeGap(All, Missing, Of.Name) + Advice));
  for (const Place At : Flow.OtherTypes)
    Findings.push_back(All.diagnose(
        At, code::MissingHandle, Severity::Note,
        describeGap(All, {HandleFlow::Gap::OtherType, At}, Of.Name)));
  for (const Place At : Flow.Unproven)
    Findings.push_back(
        All.diagnose(At, code::MissingHandle, Severity::Note,
                     "'" + All.text(At) + "' takes '" + Of.Name +
                         "'; make sure that this launch passes it"));
  for (const Place At : Flow.Ambiguous)
    Findings.push_back(
        All.diagnose(At, code::MissingHandle, Severity::Note,
                     "one '" + All.text(At) + "' takes '" + Of.Name +
                         "'; make sure that this call means another"));
}

} // namespace texmigrate
