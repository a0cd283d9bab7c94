#include "Scan/TexelTypes.h"
#include "Scan/Uses.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

std::optional<Channels> channelsOf(StringRef Texel) {
  static const llvm::Regex Scalar(
      "^(unsigned|signed)? ?(char|short|int|float)?$"),
      Vector("^(u?char|u?short|u?int|float)([124])$");
  SmallVector<StringRef> Match;
  if (Vector.match(Texel, &Match))
    return std::pair(Match[1].str(), Match[2].str());
  if (Scalar.match(Texel, &Match) && !Texel.empty())
    return std::pair((Match[1] == "unsigned" ? "u" : "") +
                         (Match[2].empty() ? "int" : Match[2].str()),
                     "");
  return std::nullopt;
}

/// What a type stands for under each of its typedefs; empty if one is unknown.
static std::set<Channels> meaningsOf(const Sources &All, FileId File,
                                     StringRef Type) {
  if (const std::optional<Channels> Plain = channelsOf(Type))
    return {*Plain};
  std::set<Channels> Result;
  if (isOneOf(Type, {"int8_t", "uint8_t", "int16_t", "uint16_t", "ushort"}))
    Result.emplace(std::string(Type.starts_with("u") ? "u" : "") +
                       (Type.contains('8') ? "char" : "short"),
                   "");
  for (const Place At : All.occurrences(All.companions(File), Type)) {
    const Lexed &Code = All[At.File];
    const TokenId Start = Code.statementStart(At.Token);
    if (Code.definesMacro(At.Token) || Code.is(Code.prev(At.Token), "using"))
      return {};
    if (!Code.is(Start, "typedef") ||
        !Code.isAny(Code.next(At.Token), {";", ","}))
      continue;
    const std::optional<Channels> Defined =
        channelsOf(Code.spell({Code.next(Start), Code.prev(At.Token)}));
    if (!Defined)
      return {};
    Result.insert(*Defined);
  }
  return Result;
}

HandleType typeOf(const Sources &All, const Survey &Found, const TypeUse &Use) {
  const Lexed &Code = All[Use.At.File];
  HandleType Result{Use.IsSurface};
  if (!Use.Aliases.empty()) {
    const Alias &Defined = Found.Aliases[Use.Aliases.front()];
    if (Use.Aliases.size() == 1 && Use.Whole.Last == Use.At.Token)
      Result = typeOf(All, Found, Found.Types[Defined.Type]);
    if (!Result.IsBuiltin)
      Result = {Use.IsSurface, Defined.IsStatic || Defined.IsExtern
                                   ? ""
                                   : Code.spell(Use.Whole)};
    return Result;
  }
  const TokenId Open = Code.next(Use.At.Token);
  if (Code[Open].Branch != Code[Use.Whole.Last].Branch ||
      llvm::any_of(llvm::seq(Open, Use.Whole.Last),
                   [&](TokenId T) {
                     return Code[T].Directive != Code[Open].Directive;
                   }) ||
      !Code.is(Use.Whole.Last, ">"))
    return Result;
  if (!Use.Converted)
    Result.Typed = findApi(Code.text(Use.At.Token))->Replacement +
                   Code.spell({Open, Use.Whole.Last});
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Open, Use.Whole.Last, true);
  Result.Texel = Code.spell(Arguments[0]);
  Result.IsBuiltin =
      (channelsOf(Result.Texel) || Result.Texel == "void") &&
      llvm::all_of(llvm::drop_begin(Arguments), [&](TokenRange R) {
        return R.First == R.Last && (!Code.isName(R.First) ||
                                     Code.text(R.First).starts_with("cuda"));
      });
  Result.MayBe1D =
      Arguments.size() < 2 ||
      llvm::none_of(
          std::array{"2", "3", "Cube"},
          [&](StringRef Part) {
            return StringRef(Code.spell(Arguments[1])).contains(Part);
          });
  const std::string Mode = Arguments.size() > 2 ? Code.spell(Arguments[2])
                                                : "cudaReadModeElementType";
  Result.IsNormalized = Mode == "cudaReadModeNormalizedFloat";
  if (Mode == "cudaReadModeElementType")
    Result.Fetched = Result.Texel;
  if (!Result.IsNormalized)
    return Result;
  std::set<std::string> Counts;
  for (const Channels &Next : meaningsOf(All, Use.At.File, Result.Texel))
    Counts.insert(Next.second);
  if (Counts.size() == 1)
    Result.Fetched = "float" + *Counts.begin();
  return Result;
}

bool fetchesOtherType(const Sources &All, const Survey &Found, Place At) {
  const Lexed &Code = All[At.File];
  const Use Seen = classifyUse(Code, At.Token);
  const TokenId Open = Code.next(Seen.Callee),
                Close = Code.prev(Code[At.Token].Bracket);
  if (Seen.Is != Use::Fetch || !Code.is(Open, "<") || !Code.is(Close, ">") ||
      findApi(Code.text(Seen.Callee))->Kind != ApiKind::TextureFetch)
    return false;
  const std::string Spelled = Code.spell({Open + 1, Close - 1});
  return llvm::all_of(Found.Declarations, [&](const Declaration &Declared) {
    if (Declared.Identifier != All.text(At))
      return true;
    const std::string Fetched =
        typeOf(All, Found, Found.Types[Declared.Type]).Fetched;
    if (Fetched == Spelled)
      return false;
    const std::set<Channels> Named = meaningsOf(All, At.File, Spelled),
                             Given = meaningsOf(All, Declared.File, Fetched);
    return !Named.empty() && !Given.empty() &&
           llvm::none_of(Given, [&](const Channels &Next) {
             return Named.contains(
                 {Next.first,
                  Code.is(Seen.Callee, "tex2Dgather") ? "4" : Next.second});
           });
  });
}

} // namespace texmigrate
