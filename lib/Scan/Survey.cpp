#include "Scan/Survey.h"
#include "Scan/Context.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Declarations.h"
#include "Scan/Foreign.h"
#include "Scan/OwnNames.h"
#include "Syntax/Macros.h"

namespace texmigrate {
namespace {

class Surveyor {
public:
  explicit Surveyor(Sources &All) : All(All), Files(All.Files), Own(All) {
    Found.Guards = std::make_unique<VersionGuards>(All);
    Found.Others = std::make_unique<Platforms>(All);
  }

  Survey run(ArrayRef<FileId> Relevant) {
    // A few at a time, or their tokens would be released before they are used.
    constexpr size_t BatchSize = 64;
    for (const auto &[Index, File] : llvm::enumerate(Relevant)) {
      if (Index % BatchSize == 0)
        All.lex(Relevant.drop_front(Index).take_front(BatchSize));
      collectNames(File);
    }
    for (const Place At : findUnmarkedTypes(All, WithUsing))
      Candidates.push_back({At, nullptr});
    Own.markPlatforms(*Found.Others);
    addSites();
    reportPastedCalls();
    for (unsigned Type = 0, Spelled = Found.Types.size(); Type < Spelled;
         ++Type)
      readDeclarators(All, Found, Type);
    followAliases(All, Found);
    joinDeclarations(All, Found);
    surveyText(Relevant);
    return std::move(Found);
  }

private:
  struct Candidate {
    Place At;
    const Api *Name; ///< Null for the shim's types.
  };

  void collectNames(FileId File) {
    const Lexed &Code = All[File];
    for (TokenId T = 1; T < Code.Tokens.size(); ++T) {
      if (!Code.isName(T) || Code[T].Length < 5)
        continue;
      const StringRef Text = Code.text(T);
      if (Text.size() > 10)
        notePastedCall({File, T});
      if (Text == "texshim" &&
          Code.isAny(Code.next(Code.next(T)), {"Texture", "Surface"}))
        Candidates.push_back({{File, Code.next(Code.next(T))}, nullptr});
      if (Text == "texshim" &&
          Code.isAny(Code.prev(T), {"namespace", "using"}) &&
          Code.is(Code.statementStart(T), "using"))
        WithUsing.push_back(File);
      const Api *Name =
          StringRef("cst").contains(Text.front()) ? findApi(Text) : nullptr;
      if (!Name || Name->Kind == ApiKind::Header ||
          Own.addDeclaration({File, T}, *Name) || !Code.isCode(T) ||
          Code.isMemberOrQualified(T) || Code.is(Code.prev(T), "##") ||
          Code.is(Code.next(T), "##"))
        continue;
      if (Name->Kind == ApiKind::Template && hasHipArguments({File, T}))
        Found.Others->addMarker({File, T}, /*IsHip=*/true);
      else
        Candidates.push_back({{File, T}, Name});
    }
    for (const Directive &Include : Code.Directives) {
      StringRef Header = includedName(Code, Include);
      const Api *Name = Header.consume_back(".h") ? findApi(Header) : nullptr;
      if (Name && Name->Kind == ApiKind::Header &&
          llvm::none_of(Files.includes(File), [&](const struct Include &Other) {
            return Other.Offset == Code[Include.Tokens.First].Offset &&
                   !Other.Targets.empty();
          }))
        Candidates.push_back({{File, Include.Argument}, Name});
    }
  }

  /// `cudaBindTexture##suffix`, or `GPU(BindTexture)` with a macro that pastes.
  void notePastedCall(Place At) {
    const Lexed &Code = All[At.File];
    const TokenId T = At.Token;
    auto Note = [&](const std::string &Whole, function_ref<bool()> IsPasted) {
      if (const Api *Name = findApi(Whole);
          Name &&
          (Name->Kind == ApiKind::Call || Name->Kind == ApiKind::DriverCall) &&
          Code.isCode(T) && IsPasted())
        Pasted.push_back({At, Name});
    };
    if (Code.is(Code.next(T), "##"))
      Note(Code.text(T).str(), [&] { return !Code.is(Code.prev(T), "##"); });
    if (!Code.is(Code.prev(T), "(") || !Code.is(Code.next(T), ")"))
      return;
    for (const StringRef Start : {"cu", "cuda"})
      Note((Start + Code.text(T)).str(), [&] {
        const auto Body = tokensOfMacro(All, All.companions(At.File),
                                        Code.text(Code.calleeOf(Code.prev(T))));
        return Body && Body->contains("##") && Body->contains(Start);
      });
  }

  void reportPastedCalls() {
    for (const auto &[At, Name] : Pasted)
      if (!Found.Others->isForeign(At))
        Found.Foreign.push_back(All.diagnose(
            At, Name->Kind == ApiKind::Call ? code::Call : code::DriverCall,
            Found.Guards->isOnlyForOldCuda(At) ? Severity::Note
                                               : Severity::Error,
            "token pasting makes a call for references from '" + All.text(At) +
                "'; spell the name out, so that it can be converted"));
  }

  /// Unless the project turns HIP's names into CUDA's.
  bool hasHipArguments(Place At) const {
    const Lexed &Code = All[At.File];
    const TokenId Open = Code.next(At.Token),
                  Close = Code.is(Open, "<") ? Code.closingAngle(Open) : 0;
    return llvm::any_of(
        Code.items(Open, Close, true), [&](TokenRange Argument) {
          const StringRef Text = Code.text(Argument.First);
          return (Text.starts_with("hipTextureType") ||
                  Text.starts_with("hipReadMode")) &&
                 All.macrosNamed(All.companions(At.File), Text).empty();
        });
  }

  void addSites() {
    std::vector<std::pair<Candidate, Owner>> Contested;
    for (const Candidate &Next : Candidates) {
      const bool IsTemplate = Next.Name && Next.Name->Kind == ApiKind::Template;
      if ((IsTemplate && !hasTypeArguments(All[Next.At.File], Next.At.Token) &&
           !endsTemplateMacro(Next.At)) ||
          Found.Others->isForeign(Next.At))
        continue;
      if (!Next.Name)
        addType(Next.At, true);
      else if (const Owner Is = Own.ownerOf(Next.At); Is == Owner::Cuda)
        addSite(Next.At, *Next.Name, false);
      else if (Is != Owner::Project)
        Contested.emplace_back(Next, Is);
    }
    // With no reference in sight there is none to pass, so the call is the
    // project's own.
    std::set<FileId> WithTypes;
    for (const Site &Next : Found.Sites)
      if ((Next.is(ApiKind::Template) || Next.is(ApiKind::Struct)) &&
          !Next.OnlyForOldCuda)
        WithTypes.insert(Next.At.File);
    std::set<FileId> WithConverted;
    for (const TypeUse &Next : Found.Types)
      if (Next.Converted)
        WithConverted.insert(Next.At.File);
    auto Sees = [&](Place At, const std::set<FileId> &Among) {
      return llvm::any_of(All.companions(At.File),
                          [&](FileId File) { return Among.contains(File); });
    };
    for (const auto &[Next, Is] : Contested)
      if (Sees(Next.At, WithTypes) ||
          (Sees(Next.At, WithConverted) && mayBeOldCall(Next, Is)))
        addSite(Next.At, *Next.Name, Is == Owner::Either);
  }

  /// Beside converted textures. The project's macro is converted already, but
  /// only a parse can tell CUDA's function from the project's overload.
  bool mayBeOldCall(const Candidate &Call, Owner Is) const {
    const Lexed &Code = All[Call.At.File];
    const std::optional<CallSyntax> List = callAfter(Code, Call.At.Token);
    if (!List || Call.Name->Kind != ApiKind::Call)
      return false;
    return Is == Owner::CudaInSomeBuilds ||
           (All.macrosNamed(All.companions(Call.At.File), All.text(Call.At))
                .empty() &&
            Code.items(List->Open, List->Close).size() >= Call.Name->Arguments);
  }

  void surveyText(ArrayRef<FileId> Relevant) {
    for (const FileId File : llvm::seq(Files.size()))
      if (Files[File].Interesting && isForeignText(All, File))
        surveyForeignFile(All, File, Found);
    // Inline PTX need not hold any word that the first pass looks for.
    std::set<FileId> WithStrings(Relevant.begin(), Relevant.end());
    for (const Texture &Next : Found.Textures)
      for (const FileId From : Files.includers(Found.first(Next).File))
        WithStrings.insert(From);
    std::erase_if(WithStrings, [&](FileId File) {
      return !llvm::binary_search(Relevant, File) &&
             !All.mayMention(File, "asm");
    });
    surveyStrings(All, llvm::to_vector(WithStrings), Found);
  }

  /// `#define TEX texture`, with a `TEX<` somewhere.
  bool endsTemplateMacro(Place At) {
    const Lexed &Code = All[At.File];
    const Directive *Macro = Code.macroAround(At.Token);
    return Macro && !Macro->FunctionLike && !Code.next(At.Token) &&
           llvm::any_of(All.occurrences(All.companions(At.File),
                                        Code.text(Macro->Argument)),
                        [&](Place Use) {
                          const Lexed &There = All[Use.File];
                          return hasTypeArguments(There, Use.Token);
                        });
  }

  static bool isStructUse(const Lexed &Code, TokenId T) {
    const TokenId Before = Code.prev(Code.qualifiedStart(T)),
                  After = Code.next(T);
    if (Code.isAny(Before, {"struct", "class", "typedef", "public", "new"}) ||
        Code.is(Code.prev(Before), "sizeof"))
      return true;
    if (Code.isAny(After, {">", ">>"}))
      return Code.isAny(Before, {"<", "const"});
    if (Code.is(Before, "="))
      return Code.is(Code.statementStart(T), "using");
    return (Code.isName(After) || Code.isAny(After, {"*", "&"})) &&
           !Code.is(Before, "return");
  }

  /// Whether the function around `Name` has declared it as a variable.
  static bool isVariable(const Lexed &Code, TokenId Name) {
    for (TokenId T = Code.enclosing(Name, Scope::Function)->Head; T < Name; ++T)
      if (Code.text(T) == Code.text(Name) &&
          Code.isAny(T + 1, {"=", ",", ")", ";", "("}))
        return true;
    return false;
  }

  /// Tells a template's arguments from a comparison with a variable named
  /// `texture`.
  static bool hasTypeArguments(const Lexed &Code, TokenId Name) {
    const TokenId Open = Code.next(Name),
                  Close = Code.is(Open, "<") ? Code.closingAngle(Open) : 0;
    const SmallVector<TokenRange, 4> Arguments = Code.items(Open, Close, true);
    if (!Close || Arguments.empty() ||
        (!Code.isName(Arguments[0].First) &&
         !Code.is(Arguments[0].First, "::")))
      return false;
    for (TokenId T = Arguments[0].First; T && T <= Arguments[0].Last;
         T = Code.next(T)) {
      if (Code.isAny(T, {"&&", "||", "?", ".", "->", "==", "=", "+", "-"}))
        return false;
      // A type can hold any expression.
      if (Code.is(T, "<"))
        T = std::max(T, Code.closingAngle(T));
      else if (Code.is(Code.prev(T), "decltype"))
        T = std::max(T, Code.closing(T));
    }
    // In `f(surface < level, depth > floor)`, a name would be declared in a
    // call.
    const TokenId Before = Code.prev(Code.qualifiedStart(Name));
    const bool IsInCall =
        Code.isAny(Before, {"(", ","}) && Code.isName(Code.next(Close)) &&
        Code.enclosing(Name, Scope::Function) &&
        !Code.is(Code.prev(Code[Name].Bracket), "]") &&
        !Code.isAny(Code.calleeOf(Code[Name].Bracket), {"for", "catch"});
    return Code[Code.next(Close)].Is != Token::Number &&
           !(IsInCall && isVariable(Code, Name));
  }

  /// texture<> exists only under nvcc. Elsewhere, it is some library's class.
  bool isCudaCode(FileId File) {
    auto ByName = [&](FileId F) { return isCuda(Files[F].Kind); };
    const auto [Known, IsNew] = IsCuda.try_emplace(File, ByName(File));
    if (IsNew && !Known->second)
      Known->second =
          llvm::any_of(std::array{"__global__", "__device__", "__CUDACC__",
                                  "cudaReadMode", "cudaTextureType",
                                  "cudaSurfaceType", "cudaBind", "cuda_runtime",
                                  "tex1Dfetch"},
                       [&](StringRef Clue) {
                         return Files.text(File).contains(Clue);
                       }) ||
          llvm::any_of(Files.unitsOf(File), ByName);
    return Known->second;
  }

  bool addType(Place At, bool Converted) {
    const Lexed &Code = All[At.File];
    const TokenId Open = Code.next(At.Token),
                  Close = Code.is(Open, "<") ? Code.closingAngle(Open) : 0;
    // A header that is checked alone, and declares `texture<float4, 2> name;`,
    // is CUDA too.
    const SmallVector<TokenRange, 4> Arguments = Code.items(Open, Close, true);
    const bool HasShape = Arguments.size() > 1 &&
                          Code.isAny(Arguments[1].First, {"1", "2", "3"}) &&
                          Files[At.File].Kind == FileKind::Header &&
                          Code.scopeOf(At.Token).holdsGlobals();
    if (!Converted && !isCudaCode(At.File) &&
        !(HasShape && Files.includers(At.File).empty()))
      return false;
    TokenRange Whole{Code.qualifiedStart(At.Token), std::max(Close, At.Token)};
    if (Code.isAny(Code.prev(Whole.First), {"struct", "class"}))
      Whole.First = Code.prev(Whole.First);
    Found.Types.push_back(
        {At, Whole, Code.text(At.Token).ends_with_insensitive("surface"),
         Converted, !Converted && Found.Guards->isOnlyForOldCuda(At)});
    return true;
  }

  bool isUse(Place At, const Api &Name) {
    const Lexed &Code = All[At.File];
    switch (Name.Kind) {
    case ApiKind::Template:
      return addType(At, false);
    case ApiKind::Struct:
      return isStructUse(Code, At.Token);
    case ApiKind::DriverCall:
      // Loaders that declare the whole driver API mention these names without
      // using them.
      return Code.is(Code.next(At.Token), "(") ||
             (Code.is(Code.prev(At.Token), "&") && !Code.macroAround(At.Token));
    default:
      return Name.Kind == ApiKind::Call || Name.Kind == ApiKind::Header;
    }
  }

  void addSite(Place At, const Api &Name, bool MayBeOwn) {
    if (Name.isFetch())
      Found.Fetches.push_back(At);
    if (!isUse(At, Name))
      return;
    Found.Sites.push_back(
        {At, &Name, Found.Guards->isOnlyForOldCuda(At), MayBeOwn});
    Found.HasDriverCalls |= Name.Kind == ApiKind::DriverCall;
  }

  const Sources &All;
  Tree &Files;
  Survey Found;
  OwnNames Own;
  std::vector<Candidate> Candidates, Pasted;
  std::vector<FileId> WithUsing; ///< Of the shim's namespace or its names.
  llvm::DenseMap<FileId, bool> IsCuda;
};

} // namespace

Survey surveyTree(Sources &All) {
  std::vector<FileId> Relevant = relevantFiles(All);
  Survey Found = Surveyor(All).run(Relevant);
  const std::vector<FileId> Halves = filesWithOtherHalves(All, Found, Relevant);
  if (Halves.empty())
    return Found;
  llvm::append_range(Relevant, Halves);
  llvm::sort(Relevant);
  return Surveyor(All).run(Relevant);
}

} // namespace texmigrate
