// Whether a name may mean something other than the texture, or than a function
// that takes its handle.

#include "Scan/HandleTrace.h"
#include "Scan/HeldHandles.h"
#include "Scan/ObjectFlow.h"
#include "Scan/PointerSyntax.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

static bool mayNameMember(const Lexed &Code, TokenId Name) {
  const Scope *Function = Code.enclosing(Name, Scope::Function);
  return Code.isMemberOrQualified(Name) || Code.macroAround(Name) ||
         Code.enclosing(Name, Scope::Class) ||
         (Function && Code.qualifierOf(Function->Name));
}

/// False for a pointer, a number, or another texture that stays on the host.
bool HandleTracer::Trace::mayBeFetched(Place Variable) const {
  const Lexed &Code = All[Variable.File];
  const auto Declared =
      llvm::find_if(Found.Declarations, [&](const Declaration &Next) {
        return Next.place() == Variable;
      });
  if (Declared != Found.Declarations.end())
    return !Found.isConverted(*Declared) || Declared->IsOnDevice ||
           Declared->isMember();
  const TokenId Type = Code.prev(Variable.Token);
  return !Code.isAny(Type, {"*", "bool", "char", "short", "int", "unsigned",
                            "float", "double"});
}

bool HandleTracer::Trace::isVisible(Place Variable, Place Mention,
                                    const Scope &Body, Place Site) const {
  const Lexed &Home = All[Variable.File], &Code = All[Site.File];
  if (!llvm::binary_search(All.companions(Site.File), Variable.File))
    return false;
  if (Code.qualifierOf(Body.Name) ||
      All[Mention.File].qualifierOf(Mention.Token))
    return true;
  if (Home.scopeOf(Variable.Token).Is == Scope::Class)
    return Code.enclosing(Site.Token, Scope::Class);
  // A header may be included inside a namespace.
  const std::string Namespace = Home.namespaceOf(Variable.Token);
  if (StringRef(Code.namespaceOf(Site.Token)).starts_with(Namespace) ||
      (Site.File != Variable.File && isHeader(All.Files[Site.File].Kind)))
    return true;
  const Scope &Around = Home.scopeOf(Variable.Token);
  return Around.Is != Scope::Namespace || !Around.Name ||
         Home.headHas(Around, {"inline"}) ||
         llvm::any_of(
             All.occurrences(Within, Home.text(Around.Name)), [&](Place At) {
               const Lexed &There = All[At.File];
               return There.is(There.statementStart(At.Token), "using") ||
                      There.is(There.prev(At.Token), "=");
             });
}

/// Whether the name means a local variable, a parameter or a member that is
/// neither a handle nor a texture.
bool HandleTracer::Trace::isOtherVariable(Place Mention) const {
  const Lexed &Code = All[Mention.File];
  const Scope *Body = Code.enclosing(Mention.Token, Scope::Function);
  if (!Body)
    return false;
  for (const TokenId T :
       llvm::reverse(All.occurrences(Mention.File, All.text(Mention))))
    if (Body->Head < T && T < Mention.Token && declaresVariable(Code, T) &&
        (T < Body->Open || isInScope(Code, T, Mention.Token))) {
      TokenId Type = Code.prev(T);
      while (Code.isAny(Type, {"&", "const"}))
        Type = Code.prev(Type);
      return !isPlainHandle(Code, Type) &&
             !Code.isAny(Type, {"auto", ")", "[", ","}) &&
             !declaresHandle(Code, T) &&
             !Shared.TypedNames.contains({Mention.File, T}) &&
             !(Code.isName(Type) && !isNumberType(Code, Type) &&
               Code.headHas(*Body, {"template"}));
    }
  return llvm::any_of(Namesakes, [&](Place Member) {
    const Lexed &Home = All[Member.File];
    const Scope &Class = Home.scopeOf(Member.Token);
    return Class.Is == Scope::Class && All.text(Member) == All.text(Mention) &&
           !mayBeFetched(Member) &&
           isInClass(Code, Mention.Token, Home.text(Class.Name));
  });
}

/// As handleNameOf, but empty for a mere namesake.
StringRef HandleTracer::Trace::handlePassedBy(FileId File,
                                              TokenRange Argument) const {
  const StringRef Name = handleNameOf(All[File], Argument, false);
  return Argument.First == Argument.Last && Shared.Handles.contains(Name) &&
                 isOtherVariable({File, Argument.First})
             ? ""
             : Name;
}

bool HandleTracer::Trace::mayMeanNamesake(Place Mention, const Scope &Body,
                                          Place Site) const {
  const bool IsFetch =
      classifyUse(All[Mention.File], Mention.Token).Is == Use::Fetch;
  return llvm::any_of(Namesakes, [&](Place Variable) {
    return (!IsFetch || mayBeFetched(Variable)) &&
           isVisible(Variable, Mention, Body, Site);
  });
}

/// Whether the head shows a function for the host alone. A macro may hide more,
/// also one from a header that is not here.
static bool isOnlyForHost(const Sources &All, ArrayRef<FileId> Within,
                          Place Function) {
  const Lexed &Code = All[Function.File];
  return !headMayHave(All, Within, Function,
                      {"__device__", "__global__", "constexpr"}) &&
         llvm::none_of(
             llvm::seq(Code.statementStart(Function.Token), Function.Token),
             [&](TokenId T) {
               return Code.isName(T) && Code[T].Length > 1 &&
                      llvm::none_of(Code.text(T), llvm::isLower);
             });
}

bool HandleTracer::Trace::mayCallNamesake(Place At, const CallSyntax &Call,
                                          const Signature &Other) const {
  const Lexed &Code = All[At.File];
  if (!mayReach(At, Call, Other) ||
      !llvm::binary_search(All.companions(At.File), Other.Name.File))
    return false;
  if (!isInDeviceCode(Code, At.Token) || Code.macroAround(At.Token))
    return true;
  // Arguments of other types may lead into its namespace.
  if (const Scope *Body = Code.enclosing(At.Token, Scope::Function);
      Body && classOf(All, Other).empty() &&
      !isVisible(Other.Name, At, *Body, At) &&
      llvm::all_of(Other.Parameters, [&](TokenRange Item) {
        return isOfNumbers(All[Other.Name.File], Item);
      }))
    return false;
  const bool MayCallMethod = mayNameMember(Code, At.Token) ||
                             classOf(All, Other) == All.text(At) ||
                             headMayHave(All, Within, Other.Name, {"friend"});
  return (!Other.IsMethod || MayCallMethod) &&
         !isOnlyForHost(All, Within, Other.Name);
}

/// For a kernel's name that no list follows.
bool HandleTracer::Trace::mayNameOther(Place At, const Taker &Next,
                                       ArrayRef<Place> Variables) const {
  auto IsInScope = [&](Place Other) {
    const Lexed &Home = All[Other.File];
    return llvm::binary_search(All.companions(At.File), Other.File) &&
           !Home[Other.Token].Bracket &&
           (Home.scopeOf(Other.Token).Is == Scope::Class
                ? mayNameMember(All[At.File], At.Token)
                : Home.scopeOf(Other.Token).holdsGlobals());
  };
  return isLocalVariable(At) || hasOwnDeclaration(At, Next) ||
         llvm::any_of(Variables, IsInScope) ||
         llvm::any_of(Next.Without, [&](const Signature &Other) {
           return IsInScope(Other.Name) &&
                  (isKernel(Other) || !isLaunchedByAddress(At));
         });
}

} // namespace texmigrate
