#include "Plan/FieldWrites.h"
#include "Plan/Effects.h"
#include "Plan/FieldAccess.h"
#include "Plan/HelperText.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Handles.h"
#include "Scan/HeldHandles.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace texmigrate {

namespace {

class UpdatePlanner {
public:
  UpdatePlanner(const PlanInputs &Given, const Texture &Of, FileId File,
                Verdict &Result, std::set<Update> &Updates)
      : All(Given.All), Found(Given.Found), Parsed(Given.Parsed), Of(Of),
        File(File), Code(All[File]), In(Given.Parsed.oneFor(File)),
        Result(Result), Updates(Updates) {}

  /// `IsCertain` if the object before the field is known to be a texture.
  void addField(TokenId Field, bool IsCertain) {
    const Place At{File, Field};
    const TokenRange Object =
        operandEndingAt(Code, Code.prev(Code.prev(Field)));
    const TokenRange Whole{Object.First, Code.is(Code.next(Field), "[")
                                             ? Code.closing(Code.next(Field))
                                             : Field};
    Access How = accessByShape(Code, Whole);
    if (!Object && Code.macroAround(Field))
      return addThroughMacro(At);
    if (!Object || isInDeviceCode(Code, Field) || All.isDead(At) ||
        isReadByLibrary(All, File, Whole) ||
        (How == Access::Write && !Code[Whole.First].Bracket &&
         isPublishedInTime(All, File, Whole, objectIn(Code, Object))))
      return;
    // What is done to a field at the edge of a macro shows only where that is
    // used.
    TokenRange Padded = Whole;
    while (Code.is(Code.prev(Padded.First), "(") &&
           Code.is(Code.next(Padded.Last), ")") &&
           !Code.calleeOf(Code.prev(Padded.First)))
      Padded = {Code.prev(Padded.First), Code.next(Padded.Last)};
    if (!IsCertain && isConvertedMember(Object))
      return;
    if (Code.macroAround(Field) && How == Access::Read &&
        !Code.prev(Padded.First) && !Code.next(Padded.Last))
      return addThroughMacro(At);
    // Another texture sees to its own writes. A name that a macro makes is no
    // mention, but is spelled as in its declaration.
    if (const auto Named =
            IsCertain
                ? Found.Declarations.end()
                : llvm::find_if(
                      Found.Declarations,
                      [Name = Code.qualifiedStart(Object.Last) == Object.First
                                  ? Code.text(Object.Last).str()
                                  : Code.spell(Object)](const Declaration &D) {
                        return D.Identifier == Name;
                      });
        Named != Found.Declarations.end() && Code.is(Code.prev(Field), ".")) {
      if (!Named->InMacro && !macroMayGiveName(Named->Identifier) &&
          (isTexture({File, Object.Last}) || canOnlyMean(*Named, Object.Last)))
        return;
      IsCertain = Named->InMacro && Code.macroAround(Field);
    }
    const SmallVector<const FieldFact *, 1> Facts =
        In.factsAt(&UnitFacts::Fields, At);
    if (!IsCertain && !Facts.empty() &&
        llvm::all_of(Facts, [&](const FieldFact *F) { return isOfOther(*F); }))
      return;
    if (Facts.empty() && !IsCertain &&
        isDeclaredAsDescriptor(All, {File, Object.Last}))
      return;
    if (Facts.empty() && How == Access::Read) {
      if (!isSurelyRead(Code, Whole))
        Result.hasSeen(In, At);
      return;
    }
    if (Facts.empty() && !IsCertain)
      return Result.doubt(In, Why::FieldAliased, At);
    if (Facts.empty() &&
        (How != Access::Write || !namesakesOf(Of.Name).empty()) &&
        !Result.hasSeen(In, At))
      return;
    if (!Facts.empty()) {
      How = Access::Read;
      for (const FieldFact *Fact : Facts)
        if (Fact->IsOfReference)
          How = std::max(How, Fact->How == Access::Unknown
                                  ? accessByShape(Code, Whole)
                                  : Fact->How);
    }
    if (How == Access::Aliased && isOffsetArgument(Code, Whole))
      How = Access::Lent;
    // In a template or macro, the object may be a descriptor too.
    if (How != Access::Read && llvm::any_of(Facts, [](const FieldFact *F) {
          return !F->IsOfReference;
        }))
      return Result.reject(Why::FieldAliased, At);
    const bool CanRepeat =
        isRepeatable(All, File, Object) ||
        (!Facts.empty() &&
         llvm::all_of(Facts,
                      [](const FieldFact *F) { return F->ObjectIsPure; }) &&
         llvm::all_of(In.View.expansionsOf(At),
                      [&](Place Site) { return explains(In, Facts, Site); }));
    if (How == Access::Aliased &&
        !(CanRepeat && followLocalAlias(Whole, objectIn(Code, Object))))
      Result.reject(Why::FieldAliased, At);
    else if (How == Access::Write || How == Access::Lent)
      add(File, Whole, objectIn(Code, Object), CanRepeat);
  }

  /// For a field's name that follows no dot.
  void addIfMacroMakesMember(TokenId Field) {
    const TokenId Open = Code[Field].Bracket;
    if (Code.is(Code.prev(Field), ",") &&
        isConvertedMember(operandEndingAt(Code, Code.prev(Code.prev(Field)))))
      return;
    const bool MayFollowDot =
        Code.isAny(Code.prev(Field), {"(", ","})
            ? mayStandFor(All, In.View.Files, Code.text(Code.calleeOf(Open)),
                          {".", "->"})
            : Code.macroAround(Field) && Code.macroAround(Field)->Body == Field;
    if (MayFollowDot && In.meaningsOf({File, Field}).empty() &&
        (!In.factsAt(&UnitFacts::Fields, {File, Field}).empty() ||
         !Result.hasSeen(In, {File, Field})))
      addThroughMacro({File, Field});
  }

  /// `texture = other`, or `memset(&texture, ...)`.
  void addIfOverwritten(TokenId Name) {
    const TokenRange Object{Code.qualifiedStart(Name), Name};
    const TokenId Open = Code[Name].Bracket;
    if (Found.Others->isForeign({File, Name}) || isPointerOnHost(Name))
      return;
    const TokenId Callee = Code.calleeOf(Open);
    const bool IsSource =
        Code.isAny(Callee, {"memcpy", "memmove"}) &&
        !Code.items(Open, Code.closing(Open)).front().contains(Name);
    const bool IsPassed = Callee && !IsSource &&
                          !Code.is(Code.prev(Object.First), "sizeof") &&
                          mayOverwrite(All, {File, Callee});
    const bool IsAssigned = Code.is(Code.next(Name), "=") &&
                            Code.enclosing(Name, Scope::Function) &&
                            !Code.followsType(Name);
    if ((IsPassed || IsAssigned) && !meansNamesake(Name))
      add(File, Object, objectIn(Code, Object));
  }

  void addOverwrites() {
    for (const Parse &Next : In.Parses)
      for (const OverwriteFact &Fact : Next.Facts.Overwrites)
        if (const TokenRange Object{In.place(Fact.First).Token,
                                    In.place(Fact.Last).Token};
            Fact.First.File == File && Fact.Last.File == File &&
            !isLocalCopy(Object) && !isPointerOnHost(Object.Last) &&
            !setsHeldHandle(Object.Last))
          add(File, Object, objectIn(Code, Object),
              Fact.IsPure || isRepeatable(All, File, Object));
  }

private:
  /// Whether one of a field's facts is from this expansion of it.
  static bool explains(const Unit &User, ArrayRef<const FieldFact *> Facts,
                       Place Site) {
    return llvm::any_of(Facts, [&](const FieldFact *F) {
      return llvm::is_contained({F->At, F->Site}, User.spot(Site));
    });
  }

  /// The unit's variables of a texture's name that are no textures.
  SmallVector<Place> namesakesOf(StringRef Name) const {
    return llvm::filter_to_vector(
        All.occurrences(In.View.Files, Name), [&](Place At) {
          const Lexed &Home = All[At.File];
          return (isDeclaration(Home, At.Token) ||
                  (Home.is(Home.prev(At.Token), "}") &&
                   Home.is(Home.next(At.Token), ";"))) &&
                 !isRuntimeHeader(All, At.File) &&
                 llvm::none_of(Found.Declarations, [&](const Declaration &D) {
                   return D.place() == At;
                 });
        });
  }

  /// Whether the macro that declares the texture may make a namesake.
  bool macroMayGiveName(StringRef Name) const {
    auto IsArgument = [&](Place At) {
      const Lexed &Home = All[At.File];
      return Home.scopeOf(At.Token).holdsGlobals()
                 ? Home.isWholeArgument({At.Token, At.Token})
                 : Home.macroAround(At.Token) != nullptr;
    };
    return llvm::any_of(Found.declarationsOf(Of),
                        [](const Declaration &D) { return D.InMacro; }) &&
           (All.pastes(In.View.Files).canMake(Name) ||
            llvm::any_of(All.occurrences(In.View.Files, Name), IsArgument));
  }

  bool canOnlyMean(const Declaration &Other, TokenId Name) const {
    return Other.Identifier != Of.Name && In.View.contains(Other.File) &&
           !Code.macroAround(Name) && namesakesOf(Other.Identifier).empty() &&
           All.macrosNamed(In.View.Files, Other.Identifier).empty() &&
           All.macrosNamed(In.View.Files, Of.Name).empty();
  }

  /// Whether the variable is declared in a scope around `Name` that holds no
  /// texture's declaration.
  bool hides(Place Variable, TokenId Name) const {
    if (Variable.File != File || Variable.Token > Name ||
        Code.qualifiedStart(Name) != Name)
      return false;
    const Scope *Around =
        Code[Variable.Token].Bracket
            ? definitionAt(Code,
                           ownerOfList(Code, Code[Variable.Token].Bracket))
            : &Code.scopeOf(Variable.Token);
    return Around && Around->Open && Name < Around->Close &&
           llvm::none_of(
               Found.declarationsOf(Of),
               [&](const Declaration &D) {
                 return D.File == File && Around->Open < D.Head &&
                        D.Head < Around->Close;
               });
  }

  /// Also true while it awaits the parse that tells. That skips the arguments
  /// of a library's function.
  bool meansNamesake(TokenId Name) {
    const SmallVector<Unit::Meaning, 1> Meanings = In.meaningsOf({File, Name});
    if (!Meanings.empty())
      return llvm::all_of(
          Meanings, [](Unit::Meaning M) { return M->Is == NameFact::Other; });
    const SmallVector<Place> Others = namesakesOf(Of.Name);
    return !Others.empty() &&
           (!Result.hasSeen(In, {File, Name}) ||
            llvm::any_of(Others, [&](Place At) { return hides(At, Name); }));
  }

  /// Whether the field is that of another texture, by whatever qualified or
  /// pasted name. That one sees to its own writes, and may not be converted
  /// yet.
  bool isOfOther(const FieldFact &Fact) const {
    const StringRef Name = StringRef(Fact.Global).rsplit("::").second;
    // A macro may give this texture any name.
    auto MayHaveName = [&](const Declaration &D) {
      return D.Identifier == Name || D.Name.First != D.Name.Last ||
             !All.macrosNamed(All.companions(D.File), D.Identifier).empty() ||
             All[D.File].isMacroParameter(D.Name.First);
    };
    // But not one that a definition has taken in every build.
    auto HasTakenName = [&](const Declaration &D) {
      const Lexed &Home = All[D.File];
      return D.Identifier == Name && Name != Of.Name && !D.InMacro &&
             !D.IsExtern && Fact.Global == "::" + D.Namespace + D.Identifier &&
             conditionsOf(Home, Home[D.Name.First].Branch).empty() &&
             llvm::all_of(All.Files.unitsOf(File), [&](FileId Main) {
               return All.unit(Main).contains(D.File);
             });
    };
    return Fact.IsOfVariable && !Name.empty() &&
           (llvm::none_of(Found.declarationsOf(Of), MayHaveName) ||
            llvm::any_of(Found.Declarations, HasTakenName));
  }

  /// As in `reader.name = name.object();`, which changes no texture.
  bool setsHeldHandle(TokenId Member) const {
    TokenId End = Member;
    while (Code.next(End) && !Code.is(Code.next(End), ";"))
      End = Code.next(End);
    return Code.is(Code.prev(Member), ".") && Code.is(End, ")") &&
           handleNameOf(Code, {Code.next(Code.next(Member)), End},
                        /*IsParameter=*/false) == Code.text(Member);
  }

  /// A build without CUDA may have a pointer in the texture's place.
  bool isPointerOnHost(TokenId Name) const {
    return All.Files[File].Kind == FileKind::Cxx &&
           llvm::any_of(
               All.occurrences(In.View.Files, Code.text(Name)), [&](Place At) {
                 const Lexed &Home = All[At.File];
                 return Home.is(Home.prev(At.Token), "*") &&
                        Home.followsType(At.Token) && !Home[At.Token].Bracket &&
                        Home.scopeOf(At.Token).holdsGlobals();
               });
  }

  /// A static member has become a function, and its conversion saw to its
  /// writes.
  bool isConvertedMember(TokenRange Object) const {
    const StringRef Callee =
        Code.is(Object.Last, ")")
            ? Code.text(Code.calleeOf(Code[Object.Last].Bracket))
            : "";
    return !Callee.empty() &&
           llvm::any_of(
               All.occurrences(In.View.Files, "staticMember"), [&](Place At) {
                 const Scope *Around =
                     All[At.File].enclosing(At.Token, Scope::Function);
                 return Around && All[At.File].is(Around->Name, Callee);
               });
  }

  /// `textureReference saved;` is never bound.
  bool isLocalCopy(TokenRange Object) const {
    const Scope *Around = Code.enclosing(Object.Last, Scope::Function);
    return Around &&
           llvm::any_of(All.occurrences(File, objectIn(Code, Object)),
                        [&](TokenId T) {
                          return Around->Open < T && T <= Object.Last &&
                                 Code.isAny(Code.prev(T),
                                            {"textureReference",
                                             "TextureReference", HelperBase});
                        });
  }

  /// `SET(texture, filterMode, value)` or `FILTER = value`: only Clang sees the
  /// write, at each use of the macro.
  void addThroughMacro(Place Field) {
    for (const FileId Main : All.Files.unitsOf(File))
      addThroughMacro(Parsed[Main], Field);
  }

  void addThroughMacro(const Unit &User, Place Field) {
    const SmallVector<const FieldFact *, 1> Facts =
        User.factsAt(&UnitFacts::Fields, Field);
    for (const Place Site : User.View.expansionsOf(Field))
      if (!explains(User, Facts, Site))
        Result.doubt(User, Why::FieldAliased, Site);
    for (const FieldFact *Fact : Facts) {
      if (!Fact->IsOfReference || Fact->How == Access::Read || isOfOther(*Fact))
        continue;
      const Place Site = User.place(Fact->Site),
                  Variable = User.place(Fact->Variable);
      const Lexed &There = All[Site.File],
                  &Home = All[Variable ? Variable.File : File];
      // A local variable of the macro's own is gone after it.
      const bool IsSpelled = Variable && (!Home.macroAround(Variable.Token) ||
                                          isTexture(Variable));
      const TokenId Last = There.is(There.next(Site.Token), "(")
                               ? There.closing(There.next(Site.Token))
                               : Site.Token;
      // The macro may launch after its write, or end a statement by itself.
      if ((!IsSpelled && Fact->Global.empty()) ||
          Fact->How >= Access::Aliased || There.isName(There.next(Last)) ||
          !onlyBorrows(All, Site)) {
        Result.reject(Why::FieldAliased, Site);
        continue;
      }
      add(Site.File, {Site.Token, Last},
          IsSpelled ? Home.spell(
                          {Home.qualifiedStart(Variable.Token), Variable.Token})
                    : Fact->Global);
    }
  }

  /// `auto &mode = texture.filterMode;`, after which each use of `mode` may be
  /// a write.
  bool followLocalAlias(TokenRange Field, const std::string &Object) {
    const TokenId Equals = Code.is(Code.prev(Field.First), "&")
                               ? Code.prev(Code.prev(Field.First))
                               : Code.prev(Field.First);
    const TokenId Alias = Code.prev(Equals);
    if (!Code.is(Equals, "=") || !Code.is(Code.next(Field.Last), ";") ||
        !Code.isAny(Code.prev(Alias), {"&", "&&", "*", "auto"}) ||
        !Code.isName(Code.statementStart(Alias)) ||
        Code.is(Code.statementStart(Alias), "static") ||
        !Code.enclosing(Alias, Scope::Function))
      return false;
    const bool IsPointer = !Code.isAny(Code.prev(Alias), {"&", "&&"}) ||
                           Code.is(Field.Last, "addressMode");
    for (const TokenId T : All.occurrences(File, Code.text(Alias))) {
      if (T <= Alias || T > Code.scopeOf(Alias).Close ||
          Code.isMemberOrQualified(T))
        continue;
      const TokenRange Target{
          Code.is(Code.prev(T), "*") && IsPointer ? Code.prev(T) : T,
          Code.is(Code.next(T), "[") ? Code.closing(Code.next(T)) : T};
      const Access How = accessByShape(Code, Target);
      if (How == Access::Aliased ||
          (IsPointer && Target.First == Target.Last && How != Access::Lent) ||
          Code.enclosing(T, Scope::Lambda) !=
              Code.enclosing(Alias, Scope::Lambda))
        return false;
      if (How != Access::Read)
        add(File, Target, Object);
    }
    return true;
  }

  bool isTexture(Place Name) const {
    const SmallVector<Unit::Meaning, 1> Meanings = In.meaningsOf(Name);
    return !Meanings.empty() && llvm::all_of(Meanings, [](Unit::Meaning M) {
      return M->Is == NameFact::Texture;
    });
  }

  void add(FileId Where, TokenRange Write, const std::string &Object,
           bool CanRepeatObject = true) {
    if (const TokenId Callee = keeperOf(All, {Where, Write.First}))
      return Result.reject(Why::FieldAliased, {Where, Callee});
    if (isPublishedInTime(All, Where, Write, Object))
      return;
    if (std::optional<Update> Placed =
            CanRepeatObject ? placeUpdate(All, Where, Write, Object)
                            : std::nullopt)
      Updates.insert(std::move(*Placed));
    else
      Result.reject(Why::FieldAliased, {Where, Write.Last});
  }

  const Sources &All;
  const Survey &Found;
  const Units &Parsed;
  const Texture &Of;
  const FileId File;
  const Lexed &Code;
  const Unit &In;
  Verdict &Result;
  std::set<Update> &Updates;
};

} // namespace

std::set<Update> planUpdates(const PlanInputs &Given, const Texture &Of,
                             ArrayRef<Place> Mentions,
                             ArrayRef<FileId> IndirectFiles, Verdict &Result) {
  std::set<Update> Updates;
  std::set<Place> Direct;
  for (const Place At : Mentions) {
    const Lexed &Code = Given.All[At.File];
    const Use Seen = classifyUse(Code, At.Token);
    if (Seen.Is == Use::Escape && !isInDeviceCode(Code, At.Token) &&
        !lambdaHolding(Code, At.Token))
      UpdatePlanner(Given, Of, At.File, Result, Updates)
          .addIfOverwritten(At.Token);
    if (Seen.Is != Use::Field || Code.is(Seen.Member, "channelDesc") ||
        llvm::any_of(Given.Parsed.oneFor(At.File).meaningsOf(At),
                     [](Unit::Meaning M) { return M->Is == NameFact::Other; }))
      continue;
    Direct.insert({At.File, Seen.Member});
    UpdatePlanner(Given, Of, At.File, Result, Updates)
        .addField(Seen.Member, /*IsCertain=*/true);
  }
  for (const Place At : Mentions)
    if (precedesPastedMember(Given.All, At))
      Result.reject(Why::FieldAliased, At);
  for (const FileId File : IndirectFiles) {
    UpdatePlanner Planner(Given, Of, File, Result, Updates);
    Planner.addOverwrites();
    for (const StringRef Field : samplerFields())
      for (const TokenId T : Given.All.occurrences(File, Field)) {
        const Lexed &Code = Given.All[File];
        if (Code.is(Code.next(T), "(") || Direct.contains({File, T}) ||
            Given.Found.Others->isForeign({File, T}))
          continue;
        if (Code.isAny(Code.prev(T), {".", "->"}))
          Planner.addField(T, /*IsCertain=*/false);
        else
          Planner.addIfMacroMakesMember(T);
      }
  }
  return Updates;
}

} // namespace texmigrate
