#include "Plan/Refusals.h"
#include "Plan/Fields.h"

namespace texmigrate {

static bool isDriverCall(const Site &S) {
  return S.Name && S.Name->Kind == ApiKind::DriverCall;
}

/// An `extern "C"` kernel is there to be found by name, by a host that loads
/// its module.
static bool hasKernelForDriver(Sources &All, ArrayRef<FileId> Within) {
  return llvm::any_of(All.occurrences(Within, "__global__"), [&](Place At) {
    const Lexed &Code = All[At.File];
    bool IsExternC = Code.enclosing(At.Token, Scope::Linkage);
    for (TokenId T = Code.statementStart(At.Token); T && T < At.Token;
         T = Code.next(T))
      IsExternC |= Code.is(T, "\"C\"");
    return IsExternC;
  });
}

/// The function that is handed `&texture`, if only a missing header can declare
/// it. That header takes a `textureReference`, and has to be converted together
/// with the texture.
static std::optional<Place> findUnseenTaker(Sources &All,
                                            const Declaration &Declared,
                                            const TextureUses &Uses,
                                            ArrayRef<FileId> Within) {
  // A pasted name is known by its first piece.
  for (const Place At :
       Declared.InMacro
           ? All.occurrences(Within,
                             All.text({Declared.File, Declared.Name.First}))
           : Uses.Mentions) {
    const Lexed &Code = All[At.File];
    const TokenId Address = Code.prev(Code.qualifiedStart(At.Token)),
                  Callee = Code.calleeOf(Code[At.Token].Bracket);
    const StringRef Name = Code.text(Callee);
    if (!Callee || !Code.is(Address, "&") ||
        !Code.isAny(Code.prev(Address), {"(", ","}) ||
        !Code.isAny(Code.next(At.Token), {")", ",", "##"}) || findApi(Name) ||
        Code.isMacroParameter(Callee) ||
        Code.isAny(Code.prev(Callee), {".", "->"}) ||
        Code.followsType(Callee) ||
        !(Name.contains_insensitive("bind") ||
          Name.contains_insensitive("tex")))
      continue;
    if (All.macrosNamed(Within, Name).empty() &&
        llvm::none_of(All.occurrences(Within, Name), [&](Place Other) {
          const Lexed &There = All[Other.File];
          return There.followsType(Other.Token) ||
                 !There.is(There.next(Other.Token), "(");
        }))
      return Place{At.File, Callee};
  }
  return std::nullopt;
}

/// Why the shim's type cannot stand where the texture is named; empty if it
/// can.
static StringRef whyUnsupported(const Lexed &Code, TokenId Name) {
  const TokenId Open = Code[Name].Bracket, Callee = Code.calleeOf(Open);
  if (Code.next(Name) == Code.closing(Open) &&
      Code.isAny(Callee, {"decltype", "typeof", "__typeof__"}) &&
      !Code[Callee].Bracket && !Code.enclosing(Callee, Scope::Function) &&
      Code.isName(Code.next(Code.next(Name))) &&
      !Code.is(Code.next(Code.next(Code.next(Name))), "("))
    return "a texture is declared by the type of another; spell the type out";
  if (Code.isAny(Callee, {"memset", "memcpy", "memmove"}) &&
      Code.is(Code.next(Open), "&") && Code.is(Code.next(Name), ",") &&
      Code.qualifiedStart(Name) == Code.next(Code.next(Open)))
    return "a texture is overwritten as bytes; assign to its fields instead";
  return "";
}

static std::optional<Diagnostic>
refuseTexture(Sources &All, const Survey &Found, const Texture &Of,
              const TextureUses &Uses, const Config &Settings) {
  const Place At = Found.first(Of).place();
  const std::string Quoted = "'" + Of.Name + "'";
  const std::string HostChange = "the host must create a texture object and "
                                 "copy its handle to the start of the global " +
                                 Quoted;
  const bool IsForced = Settings.strategyFor(Of.Name) == Strategy::Global;
  const std::vector<FileId> Within = filesSeeing(All, Found, Of);
  const bool IsLaunched =
      llvm::any_of(Within, [&](FileId File) { return All.hasLaunches(File); });
  for (const Place Mention : Uses.Mentions)
    if (const StringRef Why = whyUnsupported(All[Mention.File], Mention.Token);
        !Why.empty() && !All.isDead(Mention))
      return All.diagnose(Mention, code::Unsupported, Severity::Error, Why);
  if (const std::optional<Place> Taker =
          findUnseenTaker(All, Found.first(Of), Uses, Within))
    return All.diagnose(
        *Taker, code::OutsidePaths, Severity::Error,
        Quoted + " is left as it is, because no header here declares '" +
            All.text(*Taker) +
            "', which needs converting too; name its folder as a path, and "
            "with -- -I DIR");
  for (const Survey::Lookup &Next : Found.Lookups) {
    if (Next.Code == code::InlinePtx && Next.Name == Of.Name)
      return All.diagnose(At, code::InlinePtx, Severity::Error,
                          Quoted + " is left as it is, because the PTX at " +
                              Next.Where + " names it");
    if (Next.Code == code::ForeignHost && !IsForced && Uses.InModule &&
        !Uses.NamedByDriverHost &&
        (Next.Name == Of.Name || (Next.Name.empty() && !IsLaunched)))
      return All.diagnose(
          At, code::ForeignHost, Severity::Error,
          Quoted + " is left as it is, because " + Next.Where +
              " binds it; to convert it with --strategy=global, " + HostChange);
  }
  if (Uses.InModule && Uses.Used.Read && !IsLaunched && !IsForced &&
      !Found.hasDriverCalls() && hasKernelForDriver(All, Within) &&
      All.filesMentioning("texshimModuleGetTexRef").size() <=
          All.filesMentioning("TEXSHIM_API").size())
    return All.diagnose(At, code::ForeignHost, Severity::Error,
                        Quoted +
                            " is left as it is, because the host that binds it "
                            "is not here; convert them together, or pass "
                            "--strategy=global, after which " +
                            HostChange);
  return std::nullopt;
}

std::vector<Diagnostic> findRefusals(Sources &All, const Survey &Found,
                                     const Grouping &Grouped, const Group &Of,
                                     const Config &Settings) {
  std::vector<Diagnostic> Result;
  std::set<FileId> Reported;
  std::set<Place> Places;
  for (const unsigned Index : Of.Sites) {
    const Site &Next = Found.Sites[Index];
    const SourceFile &File = All.Files[Next.At.File];
    Places.insert(Next.At);
    if (!File.Editable && Reported.insert(Next.At.File).second)
      Result.push_back(
          All.diagnose(Next.At, code::OutsidePaths, Severity::Error,
                       "this file needs converting, but is ignored, excluded "
                       "or outside the given paths; name it too"));
    else if (File.Kind == FileKind::C && Next.Name &&
             Next.Name->Kind <= ApiKind::Call &&
             !All.hasLaunches(Next.At.File) &&
             !All.mayMention(Next.At.File, "__global__") &&
             All.Files.includers(Next.At.File).empty() &&
             Reported.insert(Next.At.File).second)
      Result.push_back(
          All.diagnose(Next.At, code::Unsupported, Severity::Error,
                       "texshim's runtime API needs C++; rename this file to "
                       ".cpp, or move the call into one"));
  }
  for (const Obstacle &Next : Found.Obstacles)
    if (Places.contains(Next.At))
      Result.push_back(All.diagnose(Next.At, code::Unsupported, Severity::Error,
                                    Next.Message));
  for (const FieldUse &Use : findFieldUses(All, Found, Grouped, Of))
    if (const Place At{Use.File, Use.Field};
        isAliased(All, Use) && !All.isDead(At))
      Result.push_back(All.diagnose(
          At, code::Unsupported, Severity::Error,
          "'" + All.text(At) +
              "' is reached by its address, where kernels would miss a change; "
              "assign to it, or to each element, directly"));
  for (const unsigned Index : Of.Textures)
    if (std::optional<Diagnostic> Refusal = refuseTexture(
            All, Found, Found.Textures[Index], Grouped.Uses[Index], Settings))
      Result.push_back(std::move(*Refusal));

  // A converted host would no longer find the references in a module that was
  // built elsewhere.
  const auto Driver = llvm::find_if(
      Of.Sites, [&](unsigned I) { return isDriverCall(Found.Sites[I]); });
  if (Driver != Of.Sites.end() && Of.Textures.empty() &&
      Settings.DefaultStrategy != Strategy::Global &&
      llvm::none_of(Found.Declarations,
                    [&](const Declaration &D) { return Found.isConverted(D); }))
    Result.push_back(All.diagnose(
        Found.Sites[*Driver].At, code::ForeignHost, Severity::Error,
        "this host is left as it is, because the kernels that it loads are not "
        "here; convert "
        "them together, or each with --strategy=global"));
  return Result;
}

static std::optional<size_t> findGeneratedMark(StringRef Text) {
  const std::string Top = Text.take_front(1000).lower();
  for (const StringRef Mark :
       {"@generated", "auto-generated", "autogenerated",
        "automatically generated", "generated automatically", "generated by",
        "generated from", "generated file"}) {
    const size_t At = Top.find(Mark);
    if (At == std::string::npos)
      continue;
    // "generated by" also describes data, so the comment has to be about the
    // file.
    const StringRef Line =
        StringRef(Top).slice(lineStart(Top, At), nextLineStart(Top, At));
    if (Mark == "@generated" || StringRef(Top).contains("do not edit") ||
        StringRef(Top).contains("do not modify") ||
        Line.contains("this file") || Line.ltrim("/* \t").starts_with(Mark))
      return At;
  }
  return std::nullopt;
}

std::vector<Diagnostic> findWarnings(Sources &All, const Survey &Found,
                                     const Group &Of) {
  std::vector<Diagnostic> Result;
  std::set<FileId> Files;
  for (const unsigned Index : Of.Sites) {
    const Site &Next = Found.Sites[Index];
    const Lexed &Code = All[Next.At.File];
    if (Files.insert(Next.At.File).second)
      if (const std::optional<size_t> Mark = findGeneratedMark(Code.Source))
        Result.push_back(All.diagnose(
            Next.At.File, *Mark, 0, code::Generated, Severity::Warning,
            "this file is generated; make the same change in its generator, or "
            "it will be lost"));
    const Scope *Function = Code.enclosing(Next.At.Token, Scope::Function);
    if (!Function || !Code.text(Next.At.Token).starts_with("cudaBind"))
      continue;
    const TokenId Operand = operandOf(Code, Next.At.Token, *Next.Name).Last;
    if (llvm::any_of(Found.TypedNames, [&](const TypedName &Copy) {
          return Copy.IsCopy && Copy.At.File == Next.At.File &&
                 Copy.At.Token > Function->Head && Copy.At.Token < Operand &&
                 Code.text(Copy.At.Token) == Code.text(Operand);
        }))
      Result.push_back(All.diagnose(
          {Next.At.File, Operand}, code::BoundCopy, Severity::Warning,
          "'" + Code.text(Operand) +
              "' is a copy, and binding a copy fails as it always did; take it "
              "by reference"));
  }
  return Result;
}

} // namespace texmigrate
