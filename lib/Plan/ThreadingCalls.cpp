// Follows the name of a function that gains a parameter to its declarations,
// calls and launches.

#include "Plan/Threader.h"

namespace texmigrate {

TokenRange streamOf(const Lexed &Code, const CallSyntax &Launch) {
  const SmallVector<TokenRange, 4> Config =
      Code.items(Launch.ConfigOpen, Launch.ConfigClose, true);
  if (Config.size() != 4 ||
      Code.isAny(Config[3].First, {"0", "NULL", "nullptr"}))
    return {};
  for (TokenId T = Config[3].First; T <= Config[3].Last; ++T)
    if (Code.calleeOf(T) || Code[T].Directive != Code[Launch.Open].Directive ||
        Code.isAny(T, {"++", "--", "{"}) ||
        (Code.text(T).ends_with("=") && !Code.isAny(T, {"==", "!="})))
      return {};
  return Config[3];
}

void Threader::change(const FunctionFact &Fact) {
  if (!ChangedFamilies.insert(Fact.Family).second)
    return;
  PendingNames.push_back(Fact.Name);
  ChangedFunction &Entry = Changed[Fact.Name];
  Entry.Name = Fact.Name;
  Entry.IsKernel |= Fact.Runs == Side::Kernel;
  Entry.IsMethod |= Fact.IsMethod;
  if (Fact.Runs != Side::Kernel && !Fact.IsMethod &&
      isLibraryFunction(Fact.Name))
    reject("'" + Fact.Name + "' may overload a library function");
  if (isOneOf(Fact.Name, {"begin", "end"}))
    reject("a range-based for may call '" + Fact.Name + "'");
}

void Threader::checkList(Place At, const CallSyntax &Call,
                         ArrayRef<Function> Targets) {
  const Lexed &Code = All[At.File];
  const std::string Quoted = ("'" + Code.text(At.Token) + "'").str();
  if (!All.Files[At.File].Editable)
    return reject(At, Quoted + " is used outside the given paths");
  const TokenId First = Code.next(Call.Open), Last = Code.prev(Call.Close);
  const bool MayBeEmpty =
      First != Call.Close && !Code.is(First, "void") &&
      llvm::none_of(Targets, [](Function F) { return F->Parameters > 0; });
  if (Code[Call.Open].Branch != Code[At.Token].Branch ||
      Code[Call.Close].Branch != Code[At.Token].Branch ||
      (First != Call.Close && Code[First].Branch != Code[At.Token].Branch) ||
      (First == Call.Close && Call.Open + 1 != Call.Close))
    return reject(At, "#if splits the list after " + Quoted);
  if (llvm::is_contained(Code.Directives[Code[At.Token].Directive].Parameters,
                         Of.Name))
    return reject(At, "a macro's parameter has its name");
  if (MayBeEmpty || Code.is(Last, "__VA_ARGS__"))
    reject(At, "a macro gives the list after " + Quoted);
}

static bool isExported(const Lexed &Code, TokenId Name) {
  for (TokenId T = Code.statementStart(Name); T && T < Name; T = Code.next(T))
    if (Code.is(T, "dllexport") || Code.text(T).ends_with("_API") ||
        Code.text(T).contains("EXPORT"))
      return true;
  return false;
}

/// `Declared` is empty for an explicit instantiation, of which Clang keeps no
/// record.
void Threader::changeDeclaration(Unit &In, Place At,
                                 ArrayRef<Function> Declared) {
  const Lexed &Code = All[At.File];
  const StringRef Name = Code.text(At.Token);
  const std::string Quoted = ("'" + Name + "'").str();
  const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
  if (!Call || Code[At.Token].Bracket)
    return reject(At, Quoted + " is declared by a macro");
  if (isExported(Code, At.Token))
    return reject(At, Quoted + " is exported");
  checkList(At, *Call, In.functionsNamed(Name));
  ChangedFunction &Entry = Changed[Name];
  Entry.DeclaredIn.insert(At.File);
  if (Declared.empty() && Code.is(Code.statementStart(At.Token), "extern"))
    Entry.ExternTemplateUsers.insert(In.Main);
  if (!Declared.empty() && !definitionAt(Code, At.Token) &&
      !Declared.front()->IsInternal)
    Entry.PrototypeUsers.insert(In.Main);
  for (const Function Next : Declared) {
    if (!Next->Frozen.empty())
      return reject(At, Quoted + " " + Next->Frozen);
    if (Next->Runs == Side::Host || Next->Runs == Side::Both)
      return reject(At, Quoted + " also runs on the host");
    change(*Next.Fact);
    Entry.IsInternal &= Next->IsInternal;
    if (Next->HasOpenEnd)
      Plan.Leading.insert(Name.str());
    DeclaredBeforeSignatures &= isDeclaredBefore(In, Next, At, At);
    InItsNamespace &= StringRef(Next->Namespace)
                          .starts_with(Of.Declarations.front()->Namespace);
    IsOverloaded |= llvm::any_of(In.functionsNamed(Name), [&](Function Other) {
      return Other->Family != Next->Family
                 ? Other->Namespace == Next->Namespace &&
                       Other->Runs != Side::Kernel && Next->Runs != Side::Kernel
                 : Other->Parameters != Next->Parameters ||
                       (Other.Parse == Next.Parse &&
                        Other->Body != Next->Body && Other->Body != Spot() &&
                        Next->Body != Spot());
    });
  }
  Plan.Signatures[At].IsNamed = !definitionAt(Code, At.Token) &&
                                !Declared.empty() &&
                                llvm::none_of(Declared, [&](Function F) {
                                  return llvm::is_contained(F->Locals, Of.Name);
                                });
}

/// What a call may reach. Where Clang could not tell, that is every function of
/// the name.
SmallVector<Unit::Function> Threader::calleesOf(Unit &In, Place At,
                                                const CallSyntax &Call) {
  const Lexed &Code = All[At.File];
  const SmallVector<const NameFact *, 1> Meanings = In.meaningsOf(At);
  const bool IsMember = Code.isAny(Code.prev(At.Token), {".", "->"});
  // A template can be instantiated, and a macro expanded, in ways that no parse
  // saw.
  const Scope *Around = Code.enclosing(At.Token, Scope::Function),
              *Class = Code.enclosing(At.Token, Scope::Class);
  const bool MayVary = Code.macroAround(At.Token) ||
                       (Around && Code.headHas(*Around, {"template"})) ||
                       (Class && Code.headHas(*Class, {"template"}));
  const bool IsLocal =
      !Meanings.empty() && llvm::all_of(Meanings, [](const NameFact *F) {
        return F->Is == NameFact::Other;
      });
  const std::string Qualifier =
      Code.isMemberOrQualified(At.Token) && !IsMember
          ? Code.text(Code.prev(Code.prev(At.Token))).str() + "::"
          : "";
  SmallVector<Function> Result;
  for (const Function Next : In.functionsNamed(Code.text(At.Token))) {
    if ((Next->Runs == Side::Kernel) != bool(Call.ConfigOpen) ||
        (IsMember && !Next->IsMethod) || IsLocal)
      continue;
    const bool Fits = Next->IsMethod || Qualifier.empty() ||
                      StringRef(Next->Namespace).contains(Qualifier) ||
                      !isOneOf(Qualifier, {"std::", "thrust::", "cub::"});
    if (llvm::any_of(
            Meanings,
            [&](const NameFact *F) { return F->Family == Next->Family; }) ||
        ((Meanings.empty() || MayVary) && Fits && Next->Runs != Side::Host))
      Result.push_back(Next);
  }
  return Result;
}

/// Whether the text shows that a method is called on a class of the project,
/// and not on one whose header was not read.
bool Threader::showsClass(Place At, Function Around,
                          ArrayRef<Function> Callees) {
  const Lexed &Code = All[At.File];
  auto ClassOf = [](Function F) {
    return StringRef(F->Family).rsplit("::").first;
  };
  auto IsClass = [&](StringRef Word) {
    return llvm::any_of(Callees, [&](Function F) {
      return ClassOf(F) == Word || ClassOf(F).ends_with(("::" + Word).str());
    });
  };
  if (!Code.isMemberOrQualified(At.Token))
    return llvm::any_of(
        Callees, [&](Function F) { return ClassOf(F) == ClassOf(Around); });
  const TokenId Object = Code.prev(Code.prev(At.Token));
  if (Code.is(Code.prev(At.Token), "::"))
    return IsClass(Code.text(Code.qualifierOf(At.Token)));
  const Scope *Body = Code.enclosing(At.Token, Scope::Function);
  TokenId Declared = 0;
  for (const TokenId T :
       Body ? All.occurrences(At.File, Code.text(Object)) : ArrayRef<TokenId>())
    if (T > Body->Head && T < Object && !Code.isAny(Code.next(T), {".", "->"}))
      Declared = Declared ? Declared : T;
  TokenId Type = Code.prev(Declared);
  while (Code.isAny(Type, {"&", "*", "const"}))
    Type = Code.prev(Type);
  return Type &&
         IsClass(Code.text(
             Code.isName(Type) ? Type : Code.prev(Code.openingAngle(Type))));
}

void Threader::changeCall(Unit &In, Place At, const CallSyntax &Call) {
  const Lexed &Code = All[At.File];
  const StringRef Name = Code.text(At.Token);
  const SmallVector<Function> Callees = calleesOf(In, At, Call);
  if (llvm::none_of(Callees, [&](Function F) {
        return ChangedFamilies.contains(F->Family);
      }))
    return;
  const bool IsResolved = !In.meaningsOf(At).empty();
  bool IsOurs = Call.ConfigOpen || In.expansionsOf(At).empty(), OnHost = false;
  if (Call.ConfigOpen)
    changeLaunch(In, At, Call);
  else
    forEachFunctionAround(In, At, [&](Function Around, Place Site) {
      // Host code cannot call a device function, so this is one from a header
      // that was not read.
      if (Around->Runs == Side::Host && !IsResolved &&
          !All[Site.File].enclosing(Site.Token, Scope::Lambda) &&
          (Code.isMemberOrQualified(At.Token) ||
           Around.Parse->MissingHeaders.empty())) {
        OnHost = true;
      } else if (!IsResolved && ((Callees.front()->IsMethod &&
                                  !showsClass(At, Around, Callees)) ||
                                 llvm::is_contained(Around->Locals, Name))) {
        doubt(In, Site, Name);
      } else {
        IsOurs = true;
        need(Around, Site);
      }
    });
  if (!IsOurs)
    return;
  if (OnHost)
    return reject(At,
                  "a macro calls '" + Name + "' on the host and on the device");
  checkList(At, Call, Callees);
  Plan.Calls[At].IsLaunch = Call.ConfigOpen;
  Changed[Name].Callers.insert(In.Main);
  for (const Function Next : Callees)
    change(*Next.Fact);
}

void Threader::changeLaunch(Unit &In, Place At, const CallSyntax &Call) {
  const std::string Quoted = ("'" + All.text(At) + "'").str();
  std::string Namespace = Of.Declarations.front()->Namespace;
  for (const TextureFact &Seen : In.Parses.front().Textures)
    if (Seen.Name == Of.Name)
      Namespace = Seen.Namespace;
  const auto [Known, IsFirstInUnit] = Rebinds.try_emplace(In.Main, All, Of, In);
  RebindSearch &Search = Known->second;
  if (IsFirstInUnit)
    for (const Place Macro : All.macrosNamed(In.Files, "object"))
      reject(Macro, "a macro is named 'object'");
  bool IsPlain = !HasNamesake;
  forEachFunctionAround(In, At, [&](Function Around, Place Site) {
    if (Around->Runs != Side::Host)
      return reject(Site, Quoted + " is launched from the device");
    if (!isDeclaredBefore(In, Around, Site, At))
      return reject(Site, "it is not declared everywhere that " + Quoted +
                              " is launched");
    IsPlain &= StringRef(Around->Namespace).starts_with(Namespace);
    if (Site != At)
      if (const std::optional<CallSyntax> Arguments =
              callAfter(All[Site.File], Site.Token);
          Arguments && Search.mayRebind(Site.File, *Arguments))
        reject(Site, "an argument of the launch may rebind it");
  });
  if (Search.mayRebind(At.File, Call) ||
      Search.mayRebindByConversion(All.text(At)))
    return reject(At, "an argument of the launch may rebind it");
  const std::string Spelled = IsPlain ? Of.Name : "::" + Namespace + Of.Name;
  std::string &Variable = Plan.Calls[At].Variable;
  if (!Variable.empty() && Variable != Spelled)
    return reject(At, "its namespace differs between the units that launch " +
                          Quoted);
  Variable = Spelled;
}

static bool isExplicitInstantiation(const Lexed &Code, TokenId Name) {
  if (!Code.followsType(Name) || !Code.scopeOf(Name).holdsGlobals())
    return false;
  for (TokenId T = Code.statementStart(Name); T && T < Name; T = Code.next(T))
    if (Code.is(T, "template"))
      return !Code.is(Code.next(T), "<");
  return false;
}

void Threader::followFunction(Unit &In, Place At) {
  const Lexed &Code = All[At.File];
  const StringRef Name = Code.text(At.Token);
  if (Code[At.Token].Directive && !Code.macroAround(At.Token)) {
    const Directive &Around = Code.Directives[Code[At.Token].Directive];
    if (Around.Keyword == "define" && Around.Argument == At.Token)
      reject(At, "'" + Name + "' is also a macro");
    return;
  }
  auto IsChanged = [&](const std::string &Family) {
    return ChangedFamilies.contains(Family);
  };
  if (const SmallVector<Function, 1> Declared = In.functionsDeclaredAt(At);
      !Declared.empty()) {
    if (llvm::any_of(Declared,
                     [&](Function F) { return IsChanged(F->Family); }))
      changeDeclaration(In, At, Declared);
    return;
  }
  if (Code.isMacroParameter(At.Token) || Code.is(Code.next(At.Token), "::") ||
      Code.is(Code.statementStart(At.Token), "using"))
    return;
  const std::optional<CallSyntax> Call = callAfter(Code, At.Token);
  const SmallVector<const NameFact *, 1> Meanings = In.meaningsOf(At);
  if (Call && isExplicitInstantiation(Code, At.Token)) {
    // Of the templates with this name, those that it could be.
    const size_t Count = Code.items(Call->Open, Call->Close, true).size();
    const bool IsKernel = Code.headHas(
        {Scope::Function, 0, Code.statementStart(At.Token), 0, At.Token},
        {"__global__"});
    SmallVector<Function> Templates(In.functionsNamed(Name));
    if (llvm::any_of(Templates,
                     [&](Function F) { return !IsChanged(F->Family); }))
      llvm::erase_if(Templates, [&](Function F) {
        return (IsKernel && F->Runs != Side::Kernel) ||
               (!F->HasOpenEnd && F->Parameters != Count);
      });
    const size_t Changing = llvm::count_if(
        Templates, [&](Function F) { return IsChanged(F->Family); });
    if (Templates.empty() || (Changing && Changing < Templates.size()))
      reject(At, "several templates are named '" + Name + "'");
    else if (Changing)
      changeDeclaration(In, At, {});
    return;
  }
  if (Call && (Call->ConfigOpen || !Code.followsType(At.Token)))
    return changeCall(In, At, *Call);

  // What remains names the function without calling it, or names something
  // else.
  const ChangedFunction &Entry = Changed[Name];
  if (!Call && isOnlyInspected(All, In, At))
    return;
  if (llvm::any_of(Meanings,
                   [&](const NameFact *F) { return IsChanged(F->Family); }))
    return reject(At, "'" + Name + "' is used other than in a direct call");
  if (!Meanings.empty() || Code.isAny(Code.prev(At.Token), {".", "->"}) ||
      (!Call && Code.isName(Code.prev(At.Token)) && Code.followsType(At.Token)))
    return;
  const SmallVector<Function, 1> Around = In.functionsAround(At);
  if (!Around.empty() && llvm::all_of(Around, [&](Function F) {
        return llvm::is_contained(F->Locals, Name);
      }))
    return;
  if (!Call &&
      (Code.macroAround(At.Token) || (Entry.IsKernel && !Around.empty())))
    return reject(At, "'" + Name + "' is used other than in a direct call");
  doubt(In, At, Name);
}

void Threader::checkOutside() {
  std::vector<FileId> Covered;
  for (const FileId Main : Of.Units)
    llvm::append_range(Covered, Parsed[Main].Files);
  sortUnique(Covered);
  for (const auto &[At, Call] : Plan.Calls)
    for (const FileId Main : All.Files.unitsOf(At.File))
      if (All.Files[Main].Kind == FileKind::Cuda &&
          !llvm::binary_search(Of.Units, Main))
        return reject(At, "'" + All.text(At) + "' is also called in " +
                              All.describe(Main) +
                              ", which does not see the texture");
  for (const Place At : Plan.DeviceUses)
    if (!All.Files[At.File].Editable)
      return reject(At, "it is read outside the given paths");
  for (const ChangedFunction &Next : llvm::make_second_range(Changed)) {
    if (Next.IsMethod && Next.Callers.empty())
      reject("nothing here calls the method '" + Next.Name +
             "', so a library's template may");
    if (!ended())
      reject(findOutsideDependence(All, Next, Covered));
  }
}

} // namespace texmigrate
