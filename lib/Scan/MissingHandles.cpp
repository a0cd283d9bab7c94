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
  }
  llvm_unreachable("all kinds are handled");
}

/// A static member has become a function that returns the texture.
static void addUncalledMembers(const Sources &All, const Survey &Found,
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
                       std::vector<Diagnostic> &Findings) {
  addUncalledMembers(All, Found, Findings);
  const HandleTracer Tracer(All, Found);
  for (const Texture &Next : Found.ConvertedTextures) {
    checkHeldHandles(All, Found, Next, Findings);
    const HandleFlow Flow = Tracer.trace(Next);
    const StringRef Advice =
        takesHelper(All, Found, Next) ? "; run `rewrite --runtime=none`" : "";
    for (const HandleFlow::Gap Missing : Flow.Gaps)
      Findings.push_back(
          All.diagnose(Missing.At, code::MissingHandle, Severity::Error,
                       describeGap(All, Missing, Next.Name) + Advice));
    for (const Place At : Flow.Unproven)
      Findings.push_back(
          All.diagnose(At, code::MissingHandle, Severity::Note,
                       "'" + All.text(At) + "' takes '" + Next.Name +
                           "'; make sure that this launch passes it"));
  }
}

} // namespace texmigrate
