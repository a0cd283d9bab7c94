// An operator or a virtual method cannot gain a parameter, so its class holds
// the handle. Every constructor takes it, which leaves no way to make an object
// without one.

#include "Plan/Standards.h"
#include "Plan/Threader.h"
#include "Scan/ObjectFlow.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

using List = Threading::List;

static bool mayBeMade(const Sources &All, const Cluster &Of, StringRef Class) {
  return !Class.empty() && llvm::any_of(Of.Units, [&](FileId Main) {
    return llvm::any_of(
        All.occurrences(All.Files.closure(Main), Class), [&](Place At) {
          return classifyType(All[At.File], At.Token).Is != TypeMention::Inert;
        });
  });
}

std::string classToHold(const PlanInputs &Given, const Cluster &Of,
                        const Reason &Because) {
  // With the global form, what matters is the launches and not the objects.
  if (Given.Settings.strategyFor(Of.Name) == Strategy::Global)
    return "";
  if (Because.Is == Why::FunctorPassedOn)
    return Because.Subject;
  if (!Because.At || !llvm::is_contained({Why::Operator, Why::Constructor,
                                          Why::Virtual, Why::AlsoOnHost},
                                         Because.Is))
    return "";
  for (const FileId Main : Of.Units)
    for (const Unit::Function Around :
         Given.Parsed[Main].functionsAround(Because.At))
      if ((Because.Is != Why::AlsoOnHost || Around->isCallOperator()) &&
          mayBeMade(Given.All, Of, Around->Class))
        return Around->Class;
  return "";
}

/// False unless `Around` is a method that gets the handle from its object, or a
/// constructor that is given it.
bool Threader::needInHolder(const Unit &In, Function Around, Place Site) {
  const StringRef Class = Around->Class;
  if (!Holders.contains(Around->Class) || Around->Runs == Side::Host)
    return false;
  const std::vector<ClassShape> Shapes = classesNamed(In.View, Class);
  if (llvm::any_of(Shapes, [&](const ClassShape &Shape) {
        return Shape.StaticMethods.contains(Around->Name);
      }))
    return false;
  const Place Defined = In.place(Around->NameAt);
  if (!Defined || Shapes.empty() ||
      All[Defined.File][Defined.Token].Directive) {
    Result.reject(Why::FunctionMadeByMacro, Site);
    return true;
  }
  if (llvm::is_contained(Around->Locals, Of.Name))
    Result.reject(Why::NameHasTwoMeanings, Site);
  // The host's half of a function could mean the texture itself.
  if (Around->Runs == Side::Both &&
      (isConstructor(All[Defined.File], Defined.Token) ||
       (All.text(Site) == Of.Name &&
        classifyUse(All[Site.File], Site.Token).Is != Use::Fetch)))
    Result.reject(Why::AlsoOnHost, Site, Class);
  NeedHandle.insert(Defined);
  if (!isConstructor(All[Defined.File], Defined.Token))
    WithMember.insert(Class);
  if (const auto [Entry, IsNew] = Changed.try_emplace(Class); IsNew) {
    Entry->second = {.Name = Class, .IsMethod = true, .IsFunctor = true};
    PendingNames.push_back(Class);
  }
  return true;
}

/// False unless it is a device lambda that the host makes. It captures the
/// handle under the texture's name.
bool Threader::captureOnHost(const Unit &In, Place Site, const Scope &Lambda) {
  const Lexed &Code = All[Site.File];
  const Place Captures{Site.File, capturesOf(Code, Lambda)};
  auto IsMarked = [&](StringRef Side) {
    return llvm::any_of(
        llvm::seq(Code.closing(Captures.Token), Lambda.Open), [&](TokenId T) {
          return Code.isName(T) &&
                 mayStandFor(All, In.View.Files, Code.text(T), {Side});
        });
  };
  if (!Captures || Code[Captures.Token].Directive)
    return false;
  const SmallVector<Function, 1> Around = In.functionsAround(Captures);
  // nvcc allows an initializer only in a lambda that is for the device alone.
  if (Around.empty() || Around.front()->Runs != Side::Host ||
      !IsMarked("__device__") || IsMarked("__host__") ||
      Given.Settings.strategyFor(Of.Name) == Strategy::Global ||
      whereOlderThan(All, Site.File, 2014))
    return false;
  if (!All.Files[Site.File].Editable)
    Result.reject(Why::UsedOutsidePaths, Captures, Of.Name);
  List &Added = Plan.Lists[Captures];
  Added.Function = Captures;
  Added.Key = Of.Name;
  Added.Goes = List::InCaptures;
  nameTexture(In, Captures, Added);
  Plan.Held.IsMadeOnHost = true;
  Objects.emplace(std::pair(In.View.Main, Captures),
                  Object{"", {Captures.Token, Lambda.Close}, &Added});
  return true;
}

/// The member is set after the others, so their initializers must not reach a
/// method.
static bool mayCallMethod(const Unit &In, FileId File, TokenRange Initializers,
                          StringRef Class) {
  const Sources &All = In.View.All;
  auto NamesMethod = [&](StringRef Name) {
    return isOneOf(Name, {"this", "operator"}) ||
           (Name != Class &&
            llvm::any_of(In.functionsNamed(Name), [&](Unit::Function F) {
              return F->Class == Class && F->Runs != Side::Host;
            }));
  };
  return llvm::any_of(
      llvm::seq(Initializers.First, Initializers.Last), [&](TokenId T) {
        const StringRef Name = All[File].text(T);
        return All[File].isName(T) && !All[File].is(T - 1, ".") &&
               llvm::any_of(tokensOfMacro(All, In.View.Files, Name)
                                .value_or(std::set{Name}),
                            NamesMethod);
      });
}

void Threader::changeClass(const Unit &In, Place At, const Scope &Body) {
  const Lexed &Code = All[At.File];
  const StringRef Class = All.text(At);
  const ClassShape Shape = shapeOf(All, In.View.Files, At.File, Body);
  if (!Shape.IsUnderstood || !Shape.FirstPublicMethod ||
      !Code.is(Code.next(Body.Close), ";") ||
      Code.enclosing(At.Token, Scope::Function) ||
      llvm::any_of(Shape.Fields, [&](const ClassShape::Field &Next) {
        return Code.is(Next.Name, Of.Name) ||
               mayCallMethod(In, At.File,
                             {Next.Declarator.Last + 1, Next.Semicolon}, Class);
      }))
    return Result.reject(Why::FunctorPassedOn, At, Class);
  if (!All.Files[At.File].Editable)
    Result.reject(Why::UsedOutsidePaths, At, Class);
  if (!Found.Others->sharedUnder(At).empty())
    Result.reject(Why::SharedWithOtherPlatform, At);
  // Another library may be built against its size.
  if (headMayHave(All, In.View.Files, At, {"dllexport", "dllimport"}))
    Result.reject(Why::Exported, At, Class);
  Changed[Class].DeclaredIn.insert(At.File);
  Changed[Class].IsInternal &= Code.inUnnamedNamespace(At.Token);
  Plan.Lists[At] = {.Is = List::NamedParameter, .Function = At, .Key = Class};
  Plan.Lists[At].Goes = List::InClass;
  Threading::Holder &Held = Plan.Held.Classes[At];
  Held.Shape = Shape;

  // Any of its methods shows where it stands in the unit.
  SmallVector<Function, 1> Methods;
  for (TokenId T = Body.Open; T < Body.Close && Methods.empty(); ++T)
    Methods = In.functionsDeclaredAt({At.File, T});
  Held.SeesTexture &=
      !Methods.empty() && isDeclaredBefore(In, Methods.front(), At, At);
  InItsNamespace &=
      !Methods.empty() &&
      llvm::all_of(In.texturesNamed(Of.Name), [&](const TextureFact *T) {
        return StringRef(Methods.front()->Namespace).starts_with(T->Namespace);
      });
  // Code that is merged later could give a number where the handle goes.
  std::set<size_t> Counts;
  for (const TokenId Constructor : Shape.Constructors)
    if (const std::optional<Signature> Declared =
            signatureAt(All, {At.File, Constructor});
        Declared && (Declared->Parameters.empty() ||
                     !Code.is(Code.closing(Declared->Open) + 1, "=")))
      Counts.insert(Declared->Parameters.size());
  Held.MayTakeNumber |= Counts.size() > 1;
}

void Threader::changeConstructor(const Unit &In, Place At) {
  const Lexed &Code = All[At.File];
  const StringRef Class = All.text(At);
  const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
  const std::vector<ClassShape> Shapes = classesNamed(In.View, Class);
  if (!Call || Shapes.empty())
    return Result.reject(Why::FunctorPassedOn, At, Class);
  auto ListHas = [&](std::initializer_list<StringRef> Words) {
    return llvm::any_of(llvm::seq(Call->Open, Call->Close),
                        [&](TokenId T) { return Code.isAny(T, Words); });
  };
  // The compiler's copy takes the member along, but a written one does not.
  TokenId End = Call->Close;
  while (End && !Code.isAny(End, {";", "{", ":", "="}))
    End = Code.next(End);
  const bool HasNoBody = Code.is(End, "=");
  if (HasNoBody && (ListHas({Class}) || Code.is(Code.next(End), "delete")))
    return;
  // A default constructor that is not the user's may also zero the object.
  auto MayBeZeroed = [](const ClassShape &Shape) {
    return !Shape.Bases.empty() ||
           llvm::any_of(Shape.Fields, [](const ClassShape::Field &Next) {
             return !Next.HasInitializer;
           });
  };
  const Scope *Body = definitionAt(Code, At.Token);
  if (ListHas({Class, Of.Name}) ||
      (Body && mayCallMethod(In, At.File, {End, Body->Open}, Class)) ||
      (HasNoBody &&
       (End != Call->Close + 1 || llvm::any_of(Shapes, MayBeZeroed))))
    return Result.reject(Why::FunctorPassedOn, At, Class);
  if (ListHas({"=", "..."}))
    WithOpenEnd.insert(Class);
  List *Parameters = addList(At, Call->Open, /*MayTakeArguments=*/true);
  if (!Parameters)
    return;
  // Rules for the specifiers of functions do not apply to a constructor.
  Parameters->Function = {Shapes.front().File, Shapes.front().Body->Name};
  Parameters->Is = List::NamedParameter;
  Plan.Held.Constructors.insert(At);
}

/// `Mention` makes a temporary or a local variable.
void Threader::changeCreation(const Unit &In, Place At, StringRef Class,
                              const TypeMention &Mention) {
  const Lexed &Code = All[At.File];
  const SmallVector<Function, 1> Around = In.functionsAround(At);
  const bool IsOnHost = !Around.empty() && Around.front()->Runs == Side::Host;
  const TokenId Close = Code.closing(Mention.Open);
  const bool HasArguments = Mention.Open && Code.next(Mention.Open) != Close;
  // `Class(handle)` at the start of a statement would be a declaration, and
  // `= {handle}` cannot call an explicit constructor.
  if (!HasArguments &&
      (Code.is(Code.prev(Mention.Open), "=") ||
       (!IsOnHost && !Mention.Name && Code.is(Mention.Open, "(") &&
        Code.isAny(Code.prev(Mention.Type.First),
                   {";", "{", "}", ")", "else", "do"}))))
    return Result.reject(Why::FunctorPassedOn, At, Class);
  if (!All.Files[At.File].Editable)
    return Result.reject(Why::UsedOutsidePaths, At, Class);

  List *Arguments = Mention.Open
                        ? addList(At, Mention.Open, /*MayTakeArguments=*/true)
                        : &Plan.Lists[{At.File, Mention.Name}];
  if (!Arguments)
    return;
  Arguments->Function = At;
  Arguments->Key = Class;
  Arguments->Goes = Mention.Open ? List::InBrackets : List::AfterName;
  if (IsOnHost)
    nameTexture(In, At, *Arguments);
  else
    forEachFunctionAround(
        In, At, [&](Function Next, Place Site) { need(In, Next, Site); });
  Plan.Held.IsMadeOnHost |= IsOnHost;
  Changed[Class].Callers.insert(In.View.Main);
  Objects.emplace(std::pair(In.View.Main, At),
                  Object{Class,
                         {Mention.Type.First, Close},
                         IsOnHost ? Arguments : nullptr,
                         Mention.Name,
                         Mention.Open});
}

/// `At` is the name of the class, or of an alias.
void Threader::followHolder(const Unit &In, Place At, StringRef Class) {
  const Lexed &Code = All[At.File];
  if (All.isDead(At) || Code.isAny(Code.prev(At.Token), {".", "->"}) ||
      Code.isAny(Code.qualifierOf(At.Token), {"std", "thrust", "cub"}) ||
      Code.isInUsingDeclaration(At.Token))
    return;
  if (Code[At.Token].Directive || !In.functionsNamed(All.text(At)).empty())
    return Result.reject(Why::FunctorPassedOn, At, Class);
  if (const Scope *Body = classDefinedAt(Code, At.Token))
    return changeClass(In, At, *Body);
  if (isConstructor(Code, At.Token))
    return changeConstructor(In, At);
  const TypeMention Mention = classifyType(Code, At.Token);
  if (Mention.Is == TypeMention::Temporary || Mention.Is == TypeMention::Local)
    return changeCreation(In, At, Class, Mention);
  if (Mention.Is == TypeMention::Alias) {
    const Place Alias{At.File, Mention.Name};
    // Units that were not examined may use one that is in a header.
    if (Code.is(Alias.Token, All.text(At)) ||
        !classesNamed(In.View, All.text(Alias)).empty() ||
        (All.Files.unitsOf(At.File).size() > 1 &&
         !Code.enclosing(At.Token, Scope::Function)))
      return Result.reject(Why::FunctorPassedOn, At, Class);
    for (const Place Use : usesOfAlias(In.View, Alias))
      if (Use.File != At.File || Use > Alias)
        followHolder(In, Use, Class);
      else
        Result.reject(Why::FunctorPassedOn, Use, Class);
    return;
  }
  // One constructor may delegate to another.
  if (Code.is(Code.prev(At.Token), ":") && Mention.Open &&
      isInClass(Code, At.Token, Class)) {
    addList(At, Mention.Open, /*MayTakeArguments=*/true);
    return;
  }
  if (followFactory(In, At, Class, Mention))
    return;
  if (const Place Value = findUncheckedConversion(In.View, At, Mention))
    return Result.reject(Why::FunctorPassedOn, Value, Class);
  TypeSearch Types(In.View);
  Types.followMention(At, Mention, TypeSearch::Names::Holder);
  if (Types.Lost)
    Result.reject(Why::FunctorPassedOn, Types.Lost, Class);
}

} // namespace texmigrate
