#include "Plan/HandleType.h"
#include "Scan/ObjectTypes.h"
#include "llvm/ADT/SetVector.h"

namespace texmigrate {

HandleType handleTypeOf(const Sources &All, const Survey &Found,
                        const Cluster &Of) {
  HandleType Result =
      typeOf(All, Found, Found.Types[Of.Declarations.front()->Type]);
  for (const Declaration *Next : llvm::drop_begin(Of.Declarations)) {
    const HandleType Other = typeOf(All, Found, Found.Types[Next->Type]);
    if (Other.Texel != Result.Texel || Other.Fetched != Result.Fetched ||
        Other.Texel.empty() || Other.IsNormalized != Result.IsNormalized)
      Result.Texel = Result.Fetched = "";
    if (Other.Typed != Result.Typed)
      Result.Typed = "";
    Result.IsBuiltin &= Other.IsBuiltin;
  }
  return Result;
}

static bool isDeclaredAt(const Lexed &Code, TokenId Name) {
  if (Code.isAny(Code.prev(Name), {"class", "struct", "union", "typename"}))
    return !Code.isName(Code.next(Name)) &&
           !Code.isAny(Code.next(Name), {"::", "*", "&"});
  if (Code.is(Code.prev(Name), "using"))
    return Code.is(Code.next(Name), "=");
  return Code.isAny(Code.next(Name), {";", ",", "=", ")", "["}) &&
         ((Code.isAny(Code.statementStart(Name), {"using", "typedef"}) &&
           !anglesAround(Code, {Name, Name})) ||
          (Code.followsType(Name) &&
           !Code.isAny(Code.prev(Name), {"const", "volatile", "new"})));
}

/// Adds the names in the macros that are called `Name` to `Pending`.
static bool keepsMeaningIn(const Sources &All, const Cluster &Of,
                           ArrayRef<FileId> Within, StringRef Name,
                           const TypeSites &Sites,
                           llvm::SetVector<StringRef> &Pending) {
  // A scope holds one meaning of a name, and so does a file's set of macros.
  std::set<std::string> Scopes;
  for (const Place At : All.occurrences(Within, Name)) {
    const Lexed &Code = All[At.File];
    const Directive &Around = Code.directiveOf(At.Token);
    if (Around.Argument == At.Token && Around.Keyword == "undef")
      return false;
    if (Around.Argument == At.Token && Around.Keyword == "define") {
      if (llvm::any_of(Of.Declarations, [&](const Declaration *D) {
            return D->File == At.File && D->Head < At.Token;
          }))
        return false;
      Scopes.insert(All.Files[At.File].Path);
      for (TokenId T = Around.Body; T; T = Code.next(T))
        if (Code.isName(T))
          Pending.insert(Code.text(T));
    } else if (!Code.isMacroParameter(At.Token) &&
               !isDeclaredAt(Code, At.Token)) {
      continue;
    } else if (!Code.scopeOf(At.Token).holdsGlobals() ||
               Code[At.Token].Bracket ||
               Code.isAny(Code.prev(At.Token), {"class", "typename"})) {
      if (Sites.Files.contains(At.File) ||
          (Code.macroAround(At.Token) && !Code.isMacroParameter(At.Token)) ||
          (Sites.HasMethod && Code.scopeOf(At.Token).Is == Scope::Class))
        return false;
    } else {
      const std::vector<Place> Inclusions = All.inclusionsOf(At.File, Within);
      if (Inclusions.empty())
        Scopes.insert(Code.namespaceOf(At.Token));
      for (const Place From : Inclusions) {
        if (!All[From.File].scopeOf(From.Token).holdsGlobals())
          return false;
        Scopes.insert(All[From.File].namespaceOf(From.Token) +
                      Code.namespaceOf(At.Token));
      }
    }
  }
  return Scopes.size() <= 1;
}

bool keepsMeaning(const Sources &All, const Cluster &Of, const HandleType &Type,
                  const TypeSites &Sites) {
  llvm::SetVector<StringRef> Names;
  StringRef Typed = Type.Typed;
  if (Typed.starts_with("texshim::"))
    Typed = Typed.split('<').second;
  for (const StringRef Spelled : {Typed, StringRef(Type.Texel)})
    forEachWord(Spelled, [&](StringRef Word) { Names.insert(Word); });
  for (size_t Done = 0; Done < Names.size(); ++Done) {
    const StringRef Name = Names[Done];
    if (!channelsOf(Name) && !llvm::all_of(Of.Units, [&](FileId Main) {
          return keepsMeaningIn(All, Of, All.Files.closure(Main), Name, Sites,
                                Names);
        }))
      return false;
  }
  return true;
}

/// Objects take only some of the types that surface references did, and no
/// size.
static bool suitsSurfaceObject(const Lexed &Code, TokenId Callee,
                               const CallSyntax &Call) {
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Call.Open, Call.Close);
  const StringRef Name = Code.text(Callee);
  const size_t Coordinates = (Name.contains("1D")   ? 1
                              : Name.contains("2D") ? 2
                                                    : 3) +
                             (Name.contains("DLayered") ? 1 : 0);
  const bool HasType = Code.next(Callee) != Call.Open;
  const size_t Plain =
      Coordinates +
      (operandOf(Code, Callee, *findApi(Name)).First == Arguments[0].First ? 1
                                                                           : 2);
  if (Arguments.size() > Plain + 1 ||
      (Arguments.size() > Plain &&
       !Code.text(Arguments.back().First).starts_with("cudaBoundaryMode")))
    return false;
  if (HasType)
    return channelsOf(Code.spell({Code.next(Code.next(Callee)),
                                  Code.prev(Code.prev(Call.Open))}))
        .has_value();
  // The value's type shows only if it is a local variable.
  const TokenId Value = Arguments[0].Last;
  const Scope *Function = Code.enclosing(Callee, Scope::Function);
  if (!Function ||
      Value > Arguments[0].First + unsigned(Code.is(Arguments[0].First, "&")))
    return false;
  for (TokenId T = Callee; T > Function->Head; --T)
    if (Code.text(T) == Code.text(Value) && Code.followsType(T))
      return channelsOf(Code.spell({Code.statementStart(T), Code.prev(T)}))
          .has_value();
  return false;
}

std::optional<std::string> plainFetchType(const Lexed &Code, TokenId Callee,
                                          const HandleType &Type) {
  const std::optional<CallSyntax> Call = callAfter(Code, Callee);
  if (!Call || Type.Texel.empty())
    return std::nullopt;
  if (Type.IsSurface)
    return suitsSurfaceObject(Code, Callee, *Call)
               ? std::optional<std::string>("")
               : std::nullopt;
  const bool Gathers = Code.is(Callee, "tex2Dgather");
  if (Type.Fetched.empty() ||
      (Code.next(Callee) != Call->Open && (Gathers || Type.IsNormalized)))
    return std::nullopt;
  // A reference's fetch could name the texel type, which is what an object's
  // does.
  if (Code.next(Callee) != Call->Open)
    return "";
  if (!Gathers)
    return Type.Fetched;
  const auto Channels = channelsOf(Type.Fetched);
  return Channels ? std::optional(Channels->first + "4") : std::nullopt;
}

} // namespace texmigrate
