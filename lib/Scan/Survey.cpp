#include "Scan/Survey.h"
#include "Scan/Declarations.h"
#include "Scan/Foreign.h"

namespace texmigrate {
namespace {

class Surveyor {
public:
  explicit Surveyor(Sources &All) : All(All), Files(All.Files) {
    Found.Guards = std::make_unique<VersionGuards>(All);
  }

  Survey run() {
    const std::vector<FileId> Relevant = relevantFiles();
    All.lex(Relevant);
    for (const FileId File : Relevant)
      collectNames(File);
    for (const auto &[At, Name] : Candidates)
      if (!isOwnName(At))
        addSite(At, *Name);
    for (unsigned Type = 0, Spelled = Found.Types.size(); Type < Spelled;
         ++Type)
      readDeclarators(All, Found, Type);
    followAliases(All, Found);
    joinDeclarations(All, Found);
    // Inline PTX need not hold any word that the first pass looks for.
    std::vector<FileId> WithStrings = Relevant;
    for (const Texture &Next : Found.Textures)
      llvm::append_range(WithStrings,
                         All.Files.includers(Found.first(Next).File));
    sortUnique(WithStrings);
    for (const FileId File : WithStrings)
      if (llvm::binary_search(Relevant, File) || All.mayMention(File, "asm"))
        surveyStrings(All, File, Found);
    return std::move(Found);
  }

private:
  /// The selected files of interest, and others of interest that share a unit
  /// with selected code.
  std::vector<FileId> relevantFiles() {
    std::vector<FileId> Result, Seeds;
    const bool HasContext =
        llvm::any_of(llvm::seq(Files.size()), [&](FileId F) {
          return Files[F].Interesting && !Files[F].Selected;
        });
    for (const FileId File : llvm::seq(Files.size())) {
      if (!Files[File].Selected)
        continue;
      if (Files[File].Interesting &&
          (Files[File].Kind == FileKind::Script || Files[File].IsTemplate ||
           isUtf16(Files.text(File))))
        surveyForeignFile(All, File, Found);
      else if (Files[File].Interesting)
        Result.push_back(File);
      if (isCFamily(Files[File].Kind) &&
          (Files.project().Converting
               ? Files[File].Interesting ||
                     Files[File].Kind <= FileKind::CudaHeader
               : Files.project().namesFile(Files[File].Path)))
        Seeds.push_back(File);
    }
    for (const FileId Seed : Seeds)
      for (const FileId File : HasContext &&Files[Seed].Interesting
                                   ? All.companions(Seed)
                                   : Files.closure(Seed))
        if (Files[File].Interesting && !Files[File].Selected &&
            !isUtf16(Files.text(File)))
          Result.push_back(File);
    sortUnique(Result);
    return Result;
  }

  static bool isOwnDefinition(const Lexed &Code, TokenId T, const Api &Name) {
    const TokenId Before = Code.prev(T), After = Code.next(T);
    const bool IsClass = Code.isAny(Before, {"struct", "class"}) ||
                         Code.text(Before).starts_with("__device_builtin");
    if (Name.Kind == ApiKind::Template)
      return (IsClass && Code.isAny(After, {"{", ":", ";", "final"})) ||
             (Code.is(Before, "using") && Code.is(After, "="));
    if (Name.Kind == ApiKind::Struct)
      return IsClass && Code.is(After, "{");
    return Code.is(After, "(") && Code.followsType(T) && !Code.macroAround(T) &&
           !Code.enclosing(T, Scope::Function);
  }

  void collectNames(FileId File) {
    const Lexed &Code = All[File];
    for (TokenId T = 1; T < Code.Tokens.size(); ++T) {
      if (!Code.isName(T) || Code[T].Length < 5)
        continue;
      const StringRef Text = Code.text(T);
      if (Text == "texshim" &&
          Code.isAny(Code.next(Code.next(T)), {"Texture", "Surface"}))
        addType({File, Code.next(Code.next(T))}, true);
      const Api *Name =
          StringRef("cst").contains(Text.front()) ? findApi(Text) : nullptr;
      if (!Name || Name->Kind == ApiKind::Header)
        continue;
      if (isOwnDefinition(Code, T, *Name))
        OwnDefinitions[Text].push_back({File, T});
      else if ((!Code[T].Directive || Code.macroAround(T)) &&
               !Code.isMacroParameter(T) && !Code.isMemberOrQualified(T) &&
               !Code.is(Code.prev(T), "##") && !Code.is(Code.next(T), "##"))
        Candidates.emplace_back(Place{File, T}, Name);
    }
    for (const Directive &Include : Code.Directives) {
      StringRef Header = includedName(Code, Include);
      const Api *Name = Header.consume_back(".h") ? findApi(Header) : nullptr;
      if (Name && Name->Kind == ApiKind::Header &&
          llvm::none_of(Files.includes(File), [&](const struct Include &Own) {
            return Own.Offset == Code[Include.Tokens.First].Offset &&
                   !Own.Targets.empty();
          }))
        add({File, Include.Argument}, *Name);
    }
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

  /// A macro in some branch, for an editor or a CPU build, say, leaves the name
  /// to CUDA in the others.
  bool isStandIn(Place Own, FileId User) {
    const Lexed &Home = All[Own.File];
    return Home[Own.Token].Directive &&
           !conditionsOf(Home, Home[Own.Token].Branch).empty() &&
           llvm::any_of(All.occurrences(All.companions(User), "texture"),
                        [&](Place Type) {
                          return hasTypeArguments(All[Type.File], Type.Token) &&
                                 !Found.Guards->isOnlyForOldCuda(Type);
                        });
  }

  /// Whether the project's own class or function of this name is the one in
  /// scope.
  bool isOwnName(Place At) {
    const Lexed &Code = All[At.File];
    const StringRef Name = Code.text(At.Token);
    const bool IsTemplate = isOneOf(Name, {"texture", "surface"});
    if (IsTemplate && !Code.is(Code.next(At.Token), "<") &&
        !endsTemplateMacro(At))
      return true;
    return llvm::any_of(OwnDefinitions.lookup(Name), [&](Place Own) {
      if (Own.File != At.File &&
          !llvm::binary_search(All.companions(At.File), Own.File))
        return false;
      if (isStandIn(Own, At.File))
        return false;
      const Lexed &Home = All[Own.File];
      if (const Scope &Owner = Home.scopeOf(Own.Token);
          Owner.Is == Scope::Class)
        return Own.File == At.File &&
               TokenRange{Owner.Open, Owner.Close}.contains(At.Token) &&
               !Code.is(Code.prev(At.Token), "::");
      const std::string Namespace = Home.namespaceOf(Own.Token);
      if (Namespace.empty() || Code.is(Code.prev(At.Token), "::"))
        return Namespace.empty();
      if (StringRef(Code.namespaceOf(At.Token)).starts_with(Namespace))
        return true;
      // Beside CUDA's own template, a name that `using` brought in would be
      // ambiguous.
      const TokenId Innermost =
          Home.enclosing(Own.Token, Scope::Namespace)->Name;
      return Files[At.File].Kind > FileKind::CudaHeader &&
             llvm::any_of(All.occurrences(At.File, Home.text(Innermost)),
                          [&](TokenId T) {
                            return T < At.Token &&
                                   Code.is(Code.statementStart(T), "using");
                          });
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
         T = Code.next(T))
      if (Code.isAny(T, {"&&", "||", "?", ".", "->", "==", "=", "+", "-"}))
        return false;
    return Code[Code.next(Close)].Is != Token::Number;
  }

  /// texture<> exists only under nvcc. Elsewhere, it is some library's class.
  bool isCuda(FileId File) {
    auto ByName = [&](FileId F) {
      return Files[F].Kind <= FileKind::CudaHeader;
    };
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
    if (!hasTypeArguments(Code, At.Token) && !endsTemplateMacro(At))
      return false;
    // A header that is checked alone, and declares `texture<float4, 2> name;`,
    // is CUDA too.
    const SmallVector<TokenRange, 4> Arguments = Code.items(Open, Close, true);
    const bool HasShape = Arguments.size() > 1 &&
                          Code.isAny(Arguments[1].First, {"1", "2", "3"}) &&
                          Files[At.File].Kind == FileKind::Header &&
                          Code.scopeOf(At.Token).holdsGlobals();
    if (!Converted && !isCuda(At.File) &&
        !(HasShape && Files.includers(At.File).empty()))
      return false;
    TokenRange Whole{Code.qualifiedStart(At.Token), std::max(Close, At.Token)};
    if (Code.isAny(Code.prev(Whole.First), {"struct", "class"}))
      Whole.First = Code.prev(Whole.First);
    Found.Types.push_back(
        {At, Whole, Code.isAny(At.Token, {"surface", "Surface"}), Converted,
         !Converted && Found.Guards->isOnlyForOldCuda(At)});
    return true;
  }

  void addSite(Place At, const Api &Name) {
    const Lexed &Code = All[At.File];
    switch (Name.Kind) {
    case ApiKind::Template:
      return addType(At, false) ? add(At, Name) : void();
    case ApiKind::Struct:
      return isStructUse(Code, At.Token) ? add(At, Name) : void();
    case ApiKind::Call:
      return add(At, Name);
    case ApiKind::DriverCall:
      // Loaders that declare the whole driver API mention these names without
      // using them.
      if (Code.is(Code.next(At.Token), "(") ||
          (Code.is(Code.prev(At.Token), "&") && !Code.macroAround(At.Token)))
        add(At, Name);
      return;
    case ApiKind::TextureFetch:
    case ApiKind::SurfaceAccess:
      return Found.Fetches.push_back(At);
    case ApiKind::Header:
    case ApiKind::ForeignLookup:
      return;
    }
  }

  void add(Place At, const Api &Name) {
    Found.Sites.push_back({At, &Name, Found.Guards->isOnlyForOldCuda(At)});
  }

  Sources &All;
  Tree &Files;
  Survey Found;
  std::vector<std::pair<Place, const Api *>> Candidates;
  llvm::StringMap<std::vector<Place>> OwnDefinitions;
  llvm::DenseMap<FileId, bool> IsCuda;
};

} // namespace

Survey surveyTree(Sources &Code) { return Surveyor(Code).run(); }

} // namespace texmigrate
