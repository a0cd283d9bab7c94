// Moves a texture's declaration up, or out of its #if, for the launches that
// could not name it. Where nothing binds it, they pass a handle that nothing
// reads.

#include "Plan/HandleType.h"
#include "Plan/OtherBuilds.h"
#include "Plan/RebindTypes.h"
#include "Plan/Threader.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// The `#` that opens the conditional of which `Branch` is an arm.
static TokenId startOfConditional(const Lexed &Code, unsigned Branch) {
  while (Code.Branches[Branch].EarlierArm)
    Branch = Code.Branches[Branch].EarlierArm;
  return Code.Directives[Code.Branches[Branch].Directive].Tokens.First;
}

/// The start of the function or class around `T` that stands in `Outer`; 0 if
/// `T` is not within that scope.
static TokenId statementIn(const Lexed &Code, unsigned Outer, TokenId T) {
  for (unsigned S = Code[T].Scope; S; S = Code.Scopes[S].Parent)
    if (Code.Scopes[S].Parent == Outer)
      return Code.Scopes[S].Head;
  return Code[T].Scope == Outer ? Code.wholeStatementStart(T) : 0;
}

/// A macro without a semicolon may belong to what follows it.
static bool followsStatement(const Lexed &Code, TokenId T) {
  do
    --T;
  while (T && Code[T].Directive);
  return !T || Code.isAny(T, {";", "{", "}"});
}

static bool declaresType(const Lexed &Code, TokenId Name) {
  return Code.definesMacro(Name) ||
         (!Code[Name].Directive && Code.scopeOf(Name).holdsGlobals() &&
          !Code[Name].Bracket &&
          (Code.isAny(Code.prev(Name), {"struct", "class", "using", "}"}) ||
           declaresVariable(Code, Name)));
}

namespace {

/// Checks that a declaration means the same before the token `Target`.
class MoveCheck {
public:
  MoveCheck(const UnitView &Unit, const Declaration &Declared, TokenId Target)
      : Unit(Unit), All(Unit.All), Code(All[Declared.File]), Declared(Declared),
        Target(Target) {}

  /// Whether the tokens on the way leave it in its namespace.
  bool keepsNamespace() const {
    return llvm::none_of(llvm::seq(Target, Declared.Head), [&](TokenId T) {
      return Code.isName(T) && !Code[T].Directive &&
             Code[T].Scope == Code[Target].Scope && !Code.is(T, "namespace") &&
             mayStandFor(All, Unit.Files, Code.text(T), {"namespace", "}"});
    });
  }

  /// Whether the name of a declarator is free wherever it is now declared too.
  bool isFree(Place Name) const {
    return llvm::all_of(All.occurrences(Unit.Files, All.text(Name)),
                        [&](Place At) {
                          const Lexed &Home = All[At.File];
                          if (Home.enclosing(At.Token, Scope::Function))
                            return At.File != Name.File || At.Token < Target ||
                                   At.Token > Name.Token;
                          return At == Name || Home.macroAround(At.Token) ||
                                 Home[At.Token].Bracket;
                        });
  }

  /// For a word of the type.
  bool keepsMeaning(StringRef Word) const {
    std::vector<Conjunction> Defined;
    for (const Place At : All.occurrences(Unit.Files, Word)) {
      const Lexed &Home = All[At.File];
      if (!declaresType(Home, At.Token) &&
          Home.directiveOf(At.Token).Keyword != "undef")
        continue;
      if (At.File == Declared.File && At.Token > Target)
        return false;
      llvm::append_range(Defined, Unit.conditionsAt(At));
    }
    if (Defined.empty())
      return Word.starts_with("cuda") || isBuiltinType(Word);
    return !passesInclude() &&
           llvm::all_of(Unit.conditionsAt({Declared.File, Target}),
                        [&](Conjunction Known) {
                          Known.emplace("defined(__CUDACC__)", true);
                          return implies(Known, Defined);
                        });
  }

private:
  bool passesInclude() const {
    return llvm::any_of(llvm::seq(Target, Declared.Head), [&](TokenId T) {
      return Code.directiveOf(T).Keyword == "include" ||
             (Code.is(T, "using") && Code[T].Scope == Code[Target].Scope);
    });
  }

  const UnitView &Unit;
  const Sources &All;
  const Lexed &Code;
  const Declaration &Declared;
  const TokenId Target;
};

} // namespace

static bool isOnlyForNvcc(const UnitView &Unit, Place At) {
  return Unit.All.macrosNamed(Unit.Files, "__CUDACC__").empty() &&
         llvm::all_of(Unit.conditionsAt(At), [](const Conjunction &Known) {
           return implies(Known, {{{"defined(__CUDACC__)", true}}});
         });
}

/// Whether the whole statement, with any other textures that it declares, can
/// stand before `Target`.
static bool canMove(const PlanInputs &Given, const Cluster &Of,
                    TokenId Target) {
  const Sources &All = Given.All;
  const Declaration &Declared = Of.first();
  const Lexed &Code = All[Declared.File];
  std::vector<TokenId> Names;
  TokenId End = 0;
  for (const Declaration &Next : Given.Found.Declarations)
    if (Next.Type == Declared.Type) {
      Names.push_back(Next.Name.Last);
      End = Code.next(Next.Last);
    }
  if (!Code.is(End, ";") || Code[Target].Scope != Code[End].Scope ||
      !followsStatement(Code, Target) || !followsStatement(Code, Declared.Head))
    return false;
  const TokenId Template = Given.Found.Types[Declared.Type].At.Token;
  std::set<StringRef> Words;
  for (TokenId T = Declared.Head; T < End; ++T) {
    if (Code[T].Directive)
      return false;
    if (Code.isName(T) && !llvm::is_contained(Names, T) &&
        !(T == Template && findApi(Code.text(T))) &&
        !Code.isAny(T, {"static", "true", "false"}))
      Words.insert(Code.text(T));
  }
  return llvm::all_of(All.Files.unitsOf(Declared.File), [&](FileId Main) {
    const MoveCheck Check(All.unit(Main), Declared, Target);
    std::set<StringRef> Expanded = Words;
    for (const StringRef Word : Words)
      Expanded.merge(tokensOfMacro(All, All.unit(Main).Files, Word)
                         .value_or(std::set<StringRef>()));
    return ((isCuda(All.Files[Main].Kind) && !mayBeBuiltForCpu(All, Main)) ||
            isOnlyForNvcc(All.unit(Main), {Declared.File, Target})) &&
           Check.keepsNamespace() &&
           llvm::all_of(
               Names,
               [&](TokenId T) { return Check.isFree({Declared.File, T}); }) &&
           llvm::all_of(Expanded, [&](StringRef Word) {
             return !(llvm::isAlpha(Word.front()) || Word.front() == '_') ||
                    Check.keepsMeaning(Word);
           });
  });
}

/// Sets `Plan.MovesBefore` to the nearest place that all `Viewers` see.
bool Threader::moveDeclarationFor(ArrayRef<Viewer> Viewers) {
  const Declaration &Declared = Of.first();
  const Lexed &Code = All[Declared.File];
  TokenId &Target = Plan.MovesBefore = Declared.Head;
  for (const Viewer &Next : Viewers)
    if (Next.Site.File == Declared.File && Next.Site.Token < Target)
      Target = statementIn(Code, Code[Declared.Head].Scope, Next.Site.Token);
  auto Serves = [&](const Viewer &Next) {
    return isDeclaredBefore(*Next.In, Next.Around, Next.Site, Next.Spelled);
  };
  while (Target && !(Code.isWithinBranch(Code[Declared.Head].Branch,
                                         Code[Target].Branch) &&
                     llvm::all_of(Viewers, Serves))) {
    const unsigned Branch = Code[Target].Branch;
    Target = Branch && !Code.Branches[Branch].IsIncludeGuard
                 ? startOfConditional(Code, Branch)
                 : 0;
  }
  // Of several units, the one that has the #if may define a kernel which the
  // others launch. They would pass their own, unbound copies.
  const bool MaySplit = Of.Units.size() > 1 &&
                        Code[Target].Branch != Code[Declared.Head].Branch &&
                        llvm::any_of(llvm::make_second_range(Changed),
                                     [](const ChangedFunction &F) {
                                       return !F.PrototypeUsers.empty() ||
                                              !F.ExternTemplateUsers.empty();
                                     });
  if (Target && (MaySplit || !canMove(Given, Of, Target)))
    Target = 0;
  return Target;
}

void Threader::moveDeclaration(Sharing Shares) {
  if (BlindLaunches.empty())
    return;
  const Declaration &Declared = Of.first();
  if (Of.Declarations.size() == 1 && Shares == Sharing::Own &&
      !Declared.IsExtern && !Declared.StorageVaries && !Declared.InMacro &&
      Declared.Lives == Storage::Global &&
      !Found.Others->mayShare(Declared.File)) {
    // A parameter's type may have to name the texture.
    std::vector<Viewer> WithSignatures = BlindLaunches;
    bool AllAreFunctions = true;
    for (const Threading::List &List : llvm::make_second_range(Plan.Lists)) {
      const size_t Before = WithSignatures.size();
      for (const FileId Main : Examined)
        for (const Function Next :
             Parsed[Main].functionsDeclaredAt(List.Function))
          WithSignatures.push_back(
              {&Parsed[Main], Next, List.Function, List.Function});
      AllAreFunctions &=
          !List.isDeclaration() || WithSignatures.size() > Before;
    }
    if (AllAreFunctions && !handleTypeOf(All, Found, Of).IsBuiltin &&
        moveDeclarationFor(WithSignatures)) {
      DeclaredBeforeSignatures = true;
      return;
    }
    if (moveDeclarationFor(BlindLaunches))
      return;
  }
  for (const Viewer &Next : BlindLaunches)
    Result.reject(Why::NotDeclaredAtLaunch, Next.Site, All.text(Next.Spelled));
}

} // namespace texmigrate
