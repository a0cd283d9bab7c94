// Follows the name of a function that gains a parameter to its declarations and
// calls.

#include "Plan/Libraries.h"
#include "Plan/Threader.h"
#include "Scan/KernelUses.h"
#include "Scan/Signatures.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// Only `using Base::name;` makes overloads of the methods of two classes.
static bool mayBeImported(const Sources &All, ArrayRef<FileId> Files,
                          StringRef Name) {
  return llvm::any_of(All.occurrences(Files, Name), [&](Place At) {
    const Lexed &Code = All[At.File];
    return Code.is(Code.prev(At.Token), "::") &&
           !Code.isAny(Code.next(At.Token), {"(", "<"});
  });
}

/// The name by which a function's uses are found.
static StringRef searchName(const FunctionFact &Fact) {
  return Fact.isCallOperator() ? Fact.Class : Fact.Name;
}

/// For an `extern "C"` function, that depends on who else may use it.
static std::optional<Why> whyFrozen(const FunctionFact &Fact) {
  return Fact.Frozen == Why::ExternC ? std::nullopt : Fact.Frozen;
}

/// The `=` or `&` by which a lambda captures whatever it names, or 0.
static TokenId captureDefaultOf(const Lexed &Code, const Scope &Lambda) {
  const TokenId First = Code.next(capturesOf(Code, Lambda));
  return Code.isAny(First, {"=", "&"}) &&
                 Code.isAny(Code.next(First), {"]", ","})
             ? First
             : 0;
}

/// A lambda in device code gets the handle from the function around it.
void Threader::needInLambda(const Unit &In, Function Around, Place Site,
                            const Scope &Lambda) {
  if (captureOnHost(In, Site, Lambda))
    return;
  const Lexed &Code = All[Site.File];
  const Place Capture{Site.File, captureDefaultOf(Code, Lambda)};
  const Scope *Outer = Code.enclosing(Site.Token, Scope::Function);
  const bool IsInOtherLambda =
      Around->Frozen == Why::Lambda &&
      Around->Body != In.spot({Site.File, Lambda.Open});
  // One that is returned would outlive a parameter that it refers to.
  if (!Capture || !Outer || IsInOtherLambda ||
      (Code.is(Capture.Token, "&") &&
       Code.headHas(*Outer, {"auto", "function"})))
    return Result.reject(Why::Lambda, Site);
  forEachFunctionAround(In, Capture, [&](Function Next, Place At) {
    if (Next->Runs == Side::Host)
      Result.reject(Why::Lambda, Site);
    else
      need(In, Next, At);
  });
}

void Threader::need(const Unit &In, Function Around, Place Site) {
  if (const Scope *Lambda = All[Site.File].enclosing(Site.Token, Scope::Lambda);
      Lambda && !llvm::is_contained(Around->Locals, Of.Name))
    return needInLambda(In, Around, Site, *Lambda);
  if (needInHolder(In, Around, Site))
    return;
  const StringRef Name = Around->Name;
  const Place Defined = In.place(Around->NameAt);
  const Lexed &Home = All[Defined ? Defined.File : Site.File];
  const Scope *Body = Defined ? definitionAt(Home, Defined.Token) : nullptr;
  if (const std::optional<Why> Frozen = whyFrozen(*Around.Fact))
    return Result.reject(*Frozen, Site, Name);
  if (Around->Runs == Side::Both || Around->Runs == Side::Host)
    return Result.reject(Why::AlsoOnHost, Site, Name);
  if (llvm::is_contained(Around->Locals, Of.Name))
    return Result.reject(Why::NameHasTwoMeanings, Site);
  if (!Body || Home.macroAround(Defined.Token) || Home[Defined.Token].Bracket)
    return Result.reject(Why::FunctionMadeByMacro, Site);
  if (Home[Defined.Token].Branch != Home[Body->Open].Branch)
    return Result.reject(Why::ListSplitByBranch, Site, Name);
  if (searchName(*Around.Fact).empty())
    return Result.reject(Why::Operator, Site);
  NeedHandle.insert(Defined);
  change(*Around.Fact);
}

void Threader::change(const FunctionFact &Fact) {
  if (!ChangedFamilies.insert(Fact.Family).second)
    return;
  const StringRef Name = searchName(Fact);
  PendingNames.push_back(Name);
  ChangedFunction &Entry = Changed[Name];
  Entry.Name = Name;
  Entry.IsKernel |= Fact.Runs == Side::Kernel;
  Entry.IsMethod |= Fact.IsMethod;
  Entry.IsFunctor |= Fact.isCallOperator();
  Entry.IsExternC |= Fact.Frozen == Why::ExternC;
  if (isOneOf(Name, {"begin", "end"}) ||
      (Name == "get" && !All.filesMentioning("tuple_size").empty()))
    Result.reject(Why::CalledWithoutName, {}, Name);
}

Threading::List *Threader::addList(Place Name, TokenId Open,
                                   ArrayRef<Function> Targets) {
  return addList(Name, Open, llvm::any_of(Targets, [](Function F) {
                   return F->Parameters > 0;
                 }));
}

/// Null if the list cannot take another item.
Threading::List *Threader::addList(Place Name, TokenId Open,
                                   bool MayTakeArguments) {
  const Lexed &Code = All[Name.File];
  const StringRef Text = Code.text(Name.Token);
  const TokenId Close = Code.closing(Open), First = Code.next(Open);
  const unsigned Branch = Code[Name.Token].Branch;
  // Items may come and go with an #if, as long as one is always there.
  const bool AlwaysHasItem = llvm::any_of(
      llvm::seq(Open + 1, std::max(Close, Open + 1)), [&](TokenId T) {
        return Code[T].Branch == Branch &&
               Code[T].Directive == Code[Open].Directive;
      });
  const bool MayBeEmpty =
      First != Close && !Code.is(First, "void") && !MayTakeArguments;
  if (!All.Files[Name.File].Editable)
    Result.reject(Why::UsedOutsidePaths, Name, Text);
  else if (!Found.Others->sharedUnder(Name).empty())
    Result.reject(Why::SharedWithOtherPlatform, Name);
  else if (!Close || Code[Open].Branch != Branch ||
           Code[Close].Branch != Branch ||
           (First == Close ? Open + 1 != Close : !AlwaysHasItem))
    Result.reject(Why::ListSplitByBranch, Name, Text);
  else if (llvm::is_contained(Code.directiveOf(Name.Token).Parameters, Of.Name))
    Result.reject(Why::NameHasTwoMeanings, Name);
  else if (MayBeEmpty || Code.is(Code.prev(Close), "__VA_ARGS__"))
    Result.reject(Why::ListMadeByMacro, Name, Text);
  else
    return &Plan.Lists
                .try_emplace({Name.File, Open},
                             Threading::List{Threading::List::Call, Name, Text})
                .first->second;
  return nullptr;
}

/// `Declared` is empty for an explicit instantiation, of which Clang keeps no
/// record.
void Threader::changeDeclaration(const Unit &In, Place At,
                                 ArrayRef<Function> Declared) {
  const Lexed &Code = All[At.File];
  const StringRef Name = Declared.empty() ? Code.text(At.Token)
                                          : StringRef(Declared.front()->Name);
  const StringRef Key =
      Declared.empty() ? Name : searchName(*Declared.front().Fact);
  const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
  if (!Call || Code[At.Token].Bracket)
    return Result.reject(Why::FunctionMadeByMacro, At);
  // Clang has seen only one platform's definition of an export macro.
  ChangedFunction &Entry = Changed[Key];
  if (headMayHave(All, In.View.Files, At, {"dllexport", "dllimport"}) ||
      (Entry.IsExternC && headMayHave(All, In.View.Files, At, {"visibility"})))
    return Result.reject(Why::Exported, At, Name);
  const bool IsDefinition = definitionAt(Code, At.Token);
  Entry.DeclaredIn.insert(At.File);
  if (Declared.empty() && Code.is(Code.statementStart(At.Token), "extern"))
    Entry.ExternTemplateUsers.insert(In.View.Main);
  if (!Declared.empty() && !IsDefinition && !Declared.front()->IsInternal)
    Entry.PrototypeUsers.insert(In.View.Main);
  for (const Function Next : Declared) {
    if (const std::optional<Why> Frozen = whyFrozen(*Next.Fact))
      return Result.reject(*Frozen, At, Name);
    // A template that only its specializations define runs where they do.
    const bool IsOnlySpecialized =
        !IsDefinition && Code.is(Code.statementStart(At.Token), "template") &&
        !Code.is(Code.next(Code.next(Code.statementStart(At.Token))), ">") &&
        !Next->IsMethod;
    if ((Next->Runs == Side::Host && !IsOnlySpecialized) ||
        Next->Runs == Side::Both)
      return Result.reject(Why::AlsoOnHost, At, Name);
    change(*Next.Fact);
    Entry.IsInternal &= Next->IsInternal;
    if (Next->HasOpenEnd)
      WithOpenEnd.insert(Key);
    DeclaredBeforeSignatures &= isDeclaredBefore(In, Next, At, At);
    InItsNamespace &=
        llvm::all_of(In.texturesNamed(Of.Name), [&](const TextureFact *T) {
          return StringRef(Next->Namespace).starts_with(T->Namespace);
        });
    // Only a namesake with another number of parameters could take a plain
    // handle for a number.
    IsOverloaded |= llvm::any_of(In.functionsNamed(Name), [&](Function Other) {
      const bool MayCompete =
          Other->Family == Next->Family ||
          (!Next->isCallOperator() && Other->Namespace == Next->Namespace &&
           Other->Runs != Side::Kernel && Next->Runs != Side::Kernel &&
           (!(Other->IsMethod || Next->IsMethod) || Other->HasOpenEnd ||
            mayBeImported(All, In.View.Files, Name)));
      return MayCompete &&
             (Other->Parameters != Next->Parameters || Other->HasOpenEnd);
    });
  }
  // Clang has not seen a default argument in a branch that it skipped.
  for (TokenId T = Call->Open; T < Call->Close; ++T)
    if (Code[T].Branch != Code[Call->Open].Branch && !Code[T].Directive &&
        Code.isAny(T, {"=", "..."}))
      WithOpenEnd.insert(Key);
  const bool IsFunctor = Key != Name;
  if (Threading::List *Parameters =
          addList(At, IsFunctor ? Code.next(Call->Close) : Call->Open,
                  IsFunctor ? Declared : In.functionsNamed(Name))) {
    const bool NamesIt = !IsDefinition && !Declared.empty() &&
                         llvm::none_of(Declared, [&](Function F) {
                           return llvm::is_contained(F->Locals, Of.Name);
                         });
    Parameters->Is = NamesIt ? Threading::List::NamedParameter
                             : Threading::List::UnusedParameter;
    Parameters->Key = Key;
  }
}

/// Whether an object's type may be one that a template is given.
static bool isOfParameterType(const Lexed &Code, const Scope &Function,
                              TokenId Object) {
  const Scope *Class = Code.enclosing(Function.Open, Scope::Class);
  if (Code.is(Object, "this") ||
      (!Code.headHas(Function, {"template"}) &&
       !(Class && Code.headHas(*Class, {"template"}))))
    return false;
  auto IsParameter = [&](TokenId Type) {
    return Code.is(Type, "auto") ||
           llvm::any_of(
               llvm::seq(Class ? Class->Head : Function.Head, Function.Open),
               [&](TokenId T) {
                 return Code.isAny(Code.prev(T), {"class", "typename"}) &&
                        Code.is(T, Code.text(Type)) &&
                        Code.isAny(Code.next(T), {",", ">", "="});
               });
  };
  for (TokenId T = Object - 1; T > (Class ? Class->Open : Function.Head); --T)
    if (Code.is(T, Code.text(Object)) && Code.followsType(T))
      return IsParameter(Code.prev(
          Code.isAny(Code.prev(T), {"&", "&&", "*"}) ? Code.prev(T) : T));
  return true;
}

void Threader::changeCall(const Unit &In, Place At, const CallSyntax &Call) {
  const Lexed &Code = All[At.File];
  const StringRef Name = Code.text(At.Token);
  const SmallVector<Function> Callees = calleesOf(In, At, Call);
  if (llvm::none_of(Callees, [&](Function F) { return isChanged(F->Family); }))
    return;
  const bool IsExplained = !In.meaningsOf(At).empty();
  // Host code cannot call a device function, so no parse has to tell.
  if (const Scope *Around = Code.enclosing(At.Token, Scope::Function);
      !IsExplained && !Call.ConfigOpen && Around &&
      !Code.enclosing(At.Token, Scope::Lambda) && !Code.macroAround(At.Token) &&
      isHostOnly(In, {At.File, Around->Name}))
    return;
  bool IsOurs = Call.ConfigOpen || In.View.expansionsOf(At).empty(),
       IsOnHost = false;
  if (!IsOurs)
    forEachFunctionAround(In, At, [&](Function Around, Place Site) {
      // Host code cannot call a device function, so this is one from a header
      // that was not read.
      if (Around->Runs == Side::Host &&
          !All[Site.File].enclosing(Site.Token, Scope::Lambda) &&
          (isLibraryName(Name) ||
           (!IsExplained && (Code.isMemberOrQualified(At.Token) ||
                             Around.Facts->MissingHeaders.empty())))) {
        IsOnHost = true;
      } else if (!IsExplained && (Callees.front()->IsMethod ||
                                  llvm::is_contained(Around->Locals, Name))) {
        Result.doubt(In, Why::NameNotUnderstood, Site, Name);
      } else {
        IsOurs = true;
        checkResolution(In, At, Callees);
        need(In, Around, Site);
      }
    });
  if (!IsOurs)
    return;
  if (IsOnHost)
    return Result.reject(Why::AlsoOnHost, At, Name);
  if (Threading::List *Arguments = addList(At, Call.Open, Callees);
      Arguments && Call.ConfigOpen)
    changeLaunch(In, At, Call, *Arguments);
  if (const Scope *Around = Code.enclosing(At.Token, Scope::Function);
      Around && Code.isAny(Code.prev(At.Token), {".", "->"}) &&
      isOfParameterType(Code, *Around, Code.prev(Code.prev(At.Token))))
    GenericMethodCall = At;
  else if (llvm::all_of(In.meaningsOf(At), [](Unit::Meaning M) {
             return M->How == Resolution::Unresolved;
           }))
    UnresolvedCall = At;
  Changed[Name].Callers.insert(In.View.Main);
  for (const Function Next : Callees)
    change(*Next.Fact);
}

static bool isExplicitInstantiation(const Lexed &Code, TokenId Name) {
  if (!Code.followsType(Name) || !Code.scopeOf(Name).holdsGlobals())
    return false;
  for (TokenId T = Code.statementStart(Name); T && T < Name; T = Code.next(T))
    if (Code.is(T, "template"))
      return !Code.is(Code.next(T), "<");
  return false;
}

void Threader::followInstantiation(const Unit &In, Place At,
                                   const CallSyntax &Call) {
  const StringRef Name = All.text(At);
  const size_t Count = All[At.File].items(Call.Open, Call.Close, true).size();
  const bool IsKernel = headMayHave(All, In.View.Files, At, {"__global__"});
  // Of the templates with this name, those that it could be.
  SmallVector<Function> Templates(In.functionsNamed(Name));
  if (llvm::any_of(Templates,
                   [&](Function F) { return !isChanged(F->Family); }))
    llvm::erase_if(Templates, [&](Function F) {
      return (IsKernel && F->Runs != Side::Kernel) ||
             (!F->HasOpenEnd && F->Parameters != Count);
    });
  const size_t Changing = llvm::count_if(
      Templates, [&](Function F) { return isChanged(F->Family); });
  if (Templates.empty() || (Changing && Changing < Templates.size()))
    Result.reject(Why::SeveralTemplates, At, Name);
  else if (Changing)
    changeDeclaration(In, At, {});
}

/// For a token that names the function without calling it, or names something
/// else.
void Threader::followReference(const Unit &In, Place At, bool HasList) {
  const Lexed &Code = All[At.File];
  const StringRef Name = Code.text(At.Token);
  const SmallVector<Unit::Meaning, 1> Meanings = In.meaningsOf(At);
  if (!HasList && isOnlyInspected(In.View, At))
    return;
  if (!HasList && Changed[Name].IsKernel &&
      llvm::all_of(Meanings,
                   [&](Unit::Meaning M) { return isChanged(M.Family); }) &&
      changePointers(In, At))
    return;
  // A function type's name declares it without a list.
  if (!HasList && Code.followsType(At.Token) &&
      headMayHave(All, In.View.Files, At, {"__global__"}) &&
      !Code[At.Token].Bracket)
    return Result.reject(Why::FunctionMadeByMacro, At);
  if (llvm::any_of(Meanings,
                   [&](Unit::Meaning M) { return isChanged(M.Family); })) {
    if (!changeArrayLaunch(In, At))
      Result.reject(Why::NotCalledDirectly, At, Name);
    return;
  }
  const bool DeclaresVariable = !HasList && Code.isName(Code.prev(At.Token)) &&
                                Code.followsType(At.Token);
  if (!Meanings.empty() || Code.isAny(Code.prev(At.Token), {".", "->"}) ||
      DeclaresVariable ||
      (HasList &&
       (Code.scopeOf(At.Token).Is == Scope::Class || Changed[Name].IsMethod) &&
       isHostOnly(In, At)))
    return;
  const SmallVector<Function, 1> Around = In.functionsAround(At);
  if (!Around.empty() && llvm::all_of(Around, [&](Function F) {
        return llvm::is_contained(F->Locals, Name);
      }))
    return;
  if (!HasList && (Code.macroAround(At.Token) ||
                   (Changed[Name].IsKernel && !Around.empty())))
    return Result.reject(Why::NotCalledDirectly, At, Name);
  Result.doubt(In, Why::NameNotUnderstood, At, Name);
}

void Threader::followFunction(const Unit &In, Place At) {
  const Lexed &Code = All[At.File];
  if (Code.definesMacro(At.Token))
    return Result.reject(Why::MacroHasName, At, All.text(At));
  if (!Code.isCode(At.Token) || Found.Others->isForeign(At))
    return;
  if (Holders.contains(All.text(At).str()))
    return followHolder(In, At, All.text(At));
  if (Changed[All.text(At)].IsFunctor)
    return followFunctor(In, At);
  if (const SmallVector<Function, 1> Declared = In.functionsDeclaredAt(At);
      !Declared.empty()) {
    if (llvm::any_of(Declared,
                     [&](Function F) { return isChanged(F->Family); }))
      changeDeclaration(In, At, Declared);
    return;
  }
  if (Code.is(Code.next(At.Token), "::") || Code.isInUsingDeclaration(At.Token))
    return;
  const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
  if (Call && isExplicitInstantiation(Code, At.Token))
    followInstantiation(In, At, *Call);
  else if (Call && (Call->ConfigOpen || !Code.followsType(At.Token)))
    changeCall(In, At, *Call);
  else
    followReference(In, At, Call.has_value());
}

} // namespace texmigrate
