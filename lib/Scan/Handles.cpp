#include "Scan/Handles.h"
#include "Scan/KernelUses.h"
#include "Scan/Signatures.h"
#include "Scan/Uses.h"
#include "Syntax/Macros.h"

namespace texmigrate {

static bool isPlainHandle(const Lexed &Code, TokenId Type) {
  return Code.isAny(Type, {"cudaTextureObject_t", "cudaSurfaceObject_t"});
}

static bool isPlainParameter(const Lexed &Code, TokenRange Item) {
  return isPlainHandle(Code, Item.First) ||
         (Code.is(Item.First, "const") && isPlainHandle(Code, Item.First + 1));
}

std::string withoutDefaults(StringRef Type) {
  StringRef Rest = Type;
  if (!Rest.starts_with("texshim::") || !Rest.consume_back(">"))
    return Type.str();
  auto Drop = [&](std::initializer_list<StringRef> Defaults, size_t Position) {
    const auto [Before, Last] = Rest.rsplit(',');
    if (Rest.count(',') == Position && isOneOf(Last.trim(), Defaults))
      Rest = Before.rtrim();
  };
  // With nested arguments, the commas do not tell the position.
  if (Rest.count('<') == 1 && !Rest.contains('(')) {
    Drop({"cudaReadModeElementType"}, 2);
    Drop({"1", "cudaTextureType1D", "cudaSurfaceType1D"}, 1);
  }
  return (Rest + ">").str();
}

TokenRange declarationOfHandle(const Lexed &Code, TokenRange Item) {
  const Scope &Block = Code.Scopes[Code.scopeOf(Item.Last).Parent];
  for (TokenId T = Item.First; T > Block.Open; --T) {
    if (!Code.is(T, Code.text(Item.Last)))
      continue;
    TokenId End = T;
    while (End < Item.First && !Code.is(End, ";"))
      ++End;
    return Code.is(T + 1, "=") && Code.is(End - 1, ")") &&
                   handleNameOf(Code, {T + 2, End - 1}, false) ==
                       handleNameOf(Code, Item, false)
               ? TokenRange{Code.statementStart(T), End}
               : TokenRange();
  }
  return {};
}

StringRef handleNameOf(const Lexed &Code, TokenRange Item, bool IsParameter) {
  if (!Item)
    return "";
  if (IsParameter) {
    // An overload that has no use for the handle names it in a comment.
    if (StringRef After = Code.Source.substr(Code.end(Item.Last));
        After.consume_front(" /*") &&
        (!Code.isName(Item.Last) ||
         Code.qualifiedStart(Item.Last) == Item.First))
      return After.split('*').first;
    return Code.qualifiedStart(Item.Last) != Item.First ? Code.text(Item.Last)
                                                        : "";
  }
  if (Code.is(Item.First, "&") && Item.First + 1 == Item.Last) {
    StringRef Variable = Code.text(Item.Last).rtrim("0123456789");
    return Variable.consume_back(HandleSuffix) ? Variable : "";
  }
  TokenId Name = Item.Last;
  if (const TokenId Method = Code.calleeOf(Code[Name].Bracket);
      Code.is(Name, ")") && Code.is(Method, "object"))
    Name = Code.prev(Code.prev(Method));
  return Code.qualifiedStart(Name) == Item.First ? Code.text(Name) : "";
}

/// A namespace that qualifies a definition counts too.
static StringRef classOf(const Sources &All, const Signature &Function) {
  const Lexed &Code = All[Function.Name.File];
  return Code.text(Function.IsMethod ? Code.scopeOf(Function.Name.Token).Name
                                     : Code.qualifierOf(Function.Name.Token));
}

static bool lacksType(const Lexed &Code, TokenId Fetch) {
  return findApi(Code.text(Fetch))->Kind == ApiKind::TextureFetch &&
         Code.is(Code.next(Fetch), "(");
}

/// A call passes the bare name, and a launch `name.object()` with its own
/// stream or none.
static bool isPassedAsUsual(const Lexed &Code, const CallSyntax &Call,
                            TokenRange Handle) {
  if (!Call.ConfigOpen)
    return Handle.First == Handle.Last;
  if (!Code.is(Handle.Last, ")"))
    return false;
  const TokenRange Stream{Code[Handle.Last].Bracket + 1, Handle.Last - 1};
  const SmallVector<TokenRange, 4> Config =
      Code.items(Call.ConfigOpen, Call.ConfigClose, true);
  return Stream.First > Stream.Last ||
         (Config.size() == 4 && Code.spell(Config[3]) == Code.spell(Stream));
}

/// A taker is a function that has the handle as a parameter. As in the planner,
/// all functions of one name go together.
class HandleTracer::Trace {
public:
  Trace(const HandleTracer &Shared, const Texture &Of)
      : Shared(Shared), All(Shared.All), Found(Shared.Found), Of(Of),
        Within(filesSeeing(All, Found, Of)) {}

  HandleFlow run() {
    std::vector<Place> Mentions = mentionsOf(All, Found, Of, Within);
    llvm::erase_if(Mentions, [&](Place At) { return readDeclaration(At); });
    for (auto &[Name, Next] : Takers)
      followTaker(Name, Next);
    for (const Place At : Mentions)
      followMention(At);
    settleDoubts();
    keepHandMadeLists();
    Result.HasNamesake = HasGlobalNamesake || HasMemberNamesake;
    for (const Taker &Next : llvm::make_second_range(Takers))
      if (!Next.IsHandMade) {
        Result.Items.insert(Next.Items.begin(), Next.Items.end());
        llvm::append_range(Result.Uses, Next.Uses);
      }
    return std::move(Result);
  }

private:
  using Gap = HandleFlow::Gap;

  struct Taker {
    std::vector<Signature> With, Without; ///< By whether they have the handle.
    std::map<Place, TokenRange> Items;
    std::vector<Place> Uses;
    std::set<StringRef> Neighbours; ///< The takers that it calls, or call it.
    /// Uses that lack the handle, unless it gets there in a way of the user's.
    std::vector<Gap> Doubts;
    bool IsCalled = false;
    /// A conversion would not have written it so, or it may be the user's own.
    bool IsHandMade = false;
  };
  /// What a function declares under the texture's name.
  struct Local {
    StringRef TakerName; ///< Empty if it is not the handle.
    bool IsPlain = false;
  };

  void addGap(Gap::Kind Is, Place At) {
    if (!All.isDead(At) && !Found.Guards->isOnlyForOldCuda(At))
      Result.Gaps.push_back({Is, At});
  }

  bool isOwnType(const TypeUse &Type, StringRef Spelled) const {
    return withoutDefaults(All[Type.At.File].spell(Type.Whole)) ==
               withoutDefaults(Spelled) ||
           llvm::any_of(Type.Aliases, [&](unsigned Index) {
             return isOwnType(Found.Types[Found.Aliases[Index].Type], Spelled);
           });
  }

  bool isHandle(const Lexed &Code, TokenRange Parameter) const {
    return Shared.Handles.contains(handleNameOf(Code, Parameter, true));
  }

  /// Handles stand together at one end of the list.
  TokenRange handleOf(const Signature &Function) const {
    const Lexed &Code = All[Function.Name.File];
    const ArrayRef<TokenRange> List = Function.Parameters;
    const auto *Own = llvm::find_if(List, [&](TokenRange Item) {
      return handleNameOf(Code, Item, true) == Of.Name;
    });
    auto IsHandle = [&](TokenRange Item) { return isHandle(Code, Item); };
    if (Own == List.end() || (!std::all_of(List.begin(), Own, IsHandle) &&
                              !std::all_of(Own, List.end(), IsHandle)))
      return {};
    const std::string Type = Code.spell({Own->First, Code.is(Own->Last, Of.Name)
                                                         ? Code.prev(Own->Last)
                                                         : Own->Last});
    const bool HasType =
        isPlainParameter(Code, *Own) || Code.is(Own->First, "decltype") ||
        llvm::any_of(Found.declarationsOf(Of), [&](const Declaration &D) {
          return isOwnType(Found.Types[D.Type], Type);
        });
    return HasType ? *Own : TokenRange();
  }

  /// Returns false unless the mention declares something.
  bool readDeclaration(Place At) {
    const Lexed &Code = All[At.File];
    const TokenId Open = Code[At.Token].Bracket;
    const Scope *Body = Code.enclosing(At.Token, Scope::Function);
    const std::optional<Signature> Function =
        signatureAt(All, {At.File, ownerOfList(Code, Open)});
    if (!declaresVariable(Code, At.Token)) {
      // A macro may declare it, as in DECLARE(name).
      HasGlobalNamesake |=
          !Function && Code.scopeOf(At.Token).holdsGlobals() &&
          Code.isWholeArgument({At.Token, At.Token}) &&
          !Code.text(Code.calleeOf(Open)).starts_with("TEXSHIM_");
      return false;
    }
    if (Function && handleOf(*Function).Last == At.Token) {
      const StringRef Name = All.text(Function->Name);
      const TokenRange Handle = handleOf(*Function);
      const bool IsPlain = isPlainParameter(Code, Handle);
      Takers[Name].IsHandMade |=
          (IsPlain && Handle.First + 1 != Handle.Last) ||
          classOf(All, *Function) == Name ||
          (Function->Body && !runsOnDevice(*Function->Body, Function->Name));
      Locals[Function->Body] = {Name, IsPlain};
    } else if (Function || Body) {
      const auto [Known, IsNew] =
          Locals.try_emplace(Function ? Function->Body : Body);
      if (!IsNew && Known->first && !Known->second.TakerName.empty())
        Takers[Known->second.TakerName].IsHandMade = true;
    } else if (Code.scopeOf(At.Token).Is == Scope::Class) {
      HasMemberNamesake = true;
    } else {
      HasGlobalNamesake = true;
    }
    return true;
  }

  /// The functions in which a token is compiled, and the places in them.
  std::vector<std::pair<const Scope *, Place>> functionsAround(Place At) const {
    std::vector<Place> Sites;
    if (All[At.File].enclosing(At.Token, Scope::Function))
      Sites.push_back(At);
    else if (All[At.File].macroAround(At.Token))
      for (const FileId Main : All.Files.unitsOf(At.File))
        if (llvm::binary_search(Within, Main))
          llvm::append_range(Sites, All.unit(Main).expansionsOf(At));
    sortUnique(Sites);
    std::vector<std::pair<const Scope *, Place>> Functions;
    for (const Place Site : Sites)
      if (const Scope *Body =
              All[Site.File].enclosing(Site.Token, Scope::Function);
          Body && !Found.Others->isForeign(Site))
        Functions.emplace_back(Body, Site);
    return Functions;
  }

  bool runsOnDevice(const Scope &Body, Place Site) const {
    const Lexed &Code = All[Site.File];
    const Scope *Lambda = Code.enclosing(Site.Token, Scope::Lambda);
    return (Lambda && Code.headHas(*Lambda, {"__device__"})) ||
           headMayHave(All, Within, {Site.File, Body.Name},
                       {"__global__", "__device__"});
  }

  bool isKernel(const Signature &Function) const {
    return headMayHave(All, Within, Function.Name, {"__global__"});
  }

  void followTaker(StringRef Name, Taker &Next) {
    std::vector<FileId> Users = Within;
    for (Signature &Declared : signaturesNamed(All, Within, Name)) {
      const Place At = Declared.Name;
      const TokenRange Handle = handleOf(Declared);
      if (Handle) {
        Next.Items[{At.File, Declared.Open}] = Handle;
        llvm::append_range(Users, All.companions(At.File));
      }
      if (!Found.Others->isForeign(At))
        (Handle ? Next.With : Next.Without).push_back(std::move(Declared));
    }
    // The calls of an operator do not name it.
    if (Name == "operator" || Next.With.empty())
      return;
    llvm::erase_if(Next.Without, [&](const Signature &Declared) {
      const bool IsOld = isOldPrototype(Declared, Next);
      if (IsOld)
        addGap(Gap::Prototype, Declared.Name);
      return IsOld;
    });
    sortUnique(Users);
    std::vector<Place> Others;
    bool IsLaunched = false, HasNamesake = false;
    for (const Place At : All.occurrences(Users, Name)) {
      const Lexed &Code = All[At.File];
      if (!Code.isCode(At.Token) || Found.Others->isForeign(At) ||
          Code.isInUsingDeclaration(At.Token))
        continue;
      if (const std::optional<Signature> Declared = signatureAt(All, At)) {
        HasNamesake |= !handleOf(*Declared);
      } else if (const std::optional<CallSyntax> Call =
                     callAfter(Code, At.Token)) {
        IsLaunched |= followCall(At, *Call, Next) && Call->ConfigOpen;
      } else if (declaresVariable(Code, At.Token)) {
        HasNamesake = true;
      } else if (!Code.isAny(Code.prev(At.Token), {".", "->"}) &&
                 !Code.is(Code.next(At.Token), "::")) {
        Others.push_back(At);
        IsLaunched |= arrayLaunchOf(All, At).has_value();
      }
    }
    if (!HasNamesake && isKernel(Next.With.front()))
      for (const Place At : Others)
        followAddress(At, IsLaunched, Next);
  }

  size_t handlesIn(const Signature &Function) const {
    return llvm::count_if(Function.Parameters, [&](TokenRange Item) {
      return isHandle(All[Function.Name.File], Item);
    });
  }

  bool isOldPrototype(const Signature &Declared, const Taker &Next) const {
    auto IsSame = [&](const Signature &Other, size_t Handles) {
      return classOf(All, Other) == classOf(All, Declared) &&
             Other.Parameters.size() - Handles == Declared.Parameters.size() &&
             All[Other.Name.File].namespaceOf(Other.Name.Token) ==
                 All[Declared.Name.File].namespaceOf(Declared.Name.Token);
    };
    return !Declared.Body &&
           headMayHave(All, Within, Declared.Name,
                       {"__global__", "__device__"}) &&
           llvm::any_of(Next.With,
                        [&](const Signature &Other) {
                          return isKernel(Other) == isKernel(Declared) &&
                                 IsSame(Other, handlesIn(Other));
                        }) &&
           llvm::none_of(signaturesNamed(All, Within, All.text(Declared.Name)),
                         [&](const Signature &Other) {
                           return Other.Body && !handleOf(Other) &&
                                  IsSame(Other, 0);
                         });
  }

  /// A launch through the address passes too few arguments, and still compiles.
  void followAddress(Place At, bool IsLaunched, Taker &Next) {
    const Lexed &Code = All[At.File];
    if (isOnlyInspected(All.unit(All.Files.unitsOf(At.File).front()), At))
      return;
    if (const std::optional<ArrayLaunch> Launch = arrayLaunchOf(All, At)) {
      const SmallVector<TokenRange, 4> Values =
          Code.items(Launch->Array, Code.closing(Launch->Array), true);
      const TokenRange Handle = handleAmong(At.File, Values, Next.With.front());
      Next.IsCalled = true;
      if (const TokenRange Holder =
              Handle ? declarationOfHandle(Code, Handle) : TokenRange()) {
        Next.Items[{At.File, Launch->Array}] = Handle;
        Holders[{At.File, Holder.Last}] = All.text(At);
      } else if (Values.size() < Next.With.front().Parameters.size()) {
        addGap(Gap::NoArgument, At);
      } else {
        Next.IsHandMade = true;
      }
      return;
    }
    const Scope *Body = Code.enclosing(At.Token, Scope::Function);
    const bool HasObjectNearby =
        Body && llvm::any_of(llvm::seq(Body->Head, Body->Close),
                             [&](TokenId T) { return isPlainHandle(Code, T); });
    if (IsLaunched && !HasObjectNearby)
      Next.Doubts.push_back({Gap::Address, At});
    else
      Next.IsHandMade = true;
  }

  /// Whether the code has objects other than the handles of converted textures.
  bool hasOwnObjects() const {
    return llvm::any_of(
        llvm::concat<Place>(All.occurrences(Within, "cudaTextureObject_t"),
                            All.occurrences(Within, "cudaSurfaceObject_t")),
        [&](Place At) {
          const Lexed &Code = All[At.File];
          const TokenId Name = Code.next(At.Token);
          return Code[At.Token].Bracket
                     ? !isHandle(Code, {At.Token,
                                        Code.isName(Name) ? Name : At.Token})
                     : !Code.text(Name).contains(HandleSuffix);
        });
  }

  /// A handle that is taken outside a launch may get anywhere.
  void settleDoubts() {
    for (Taker &Next : llvm::make_second_range(Takers)) {
      if (!Next.Doubts.empty())
        Next.IsHandMade |= HasStrayHandle || hasOwnObjects();
      if (!HasStrayHandle)
        for (const Gap Missing : Next.Doubts)
          addGap(Missing.Is, Missing.At);
      // Nothing tells it from a function for objects of the user's own.
      Next.IsHandMade |= !Next.IsCalled;
    }
  }

  bool mayBeHandle(FileId File, TokenRange Argument) const {
    const Lexed &Code = All[File];
    const StringRef Name = handleNameOf(Code, Argument, false);
    return Shared.Handles.contains(Name) ||
           llvm::any_of(All.occurrences(File, Name), [&](TokenId T) {
             return isPlainHandle(Code, Code.prev(T));
           });
  }

  bool mayReach(Place At, const CallSyntax &Call,
                const Signature &Function) const {
    const Lexed &Code = All[At.File];
    if (isKernel(Function) != bool(Call.ConfigOpen))
      return false;
    if (!classOf(All, Function).empty())
      return true;
    const TokenId Qualifier = Code.qualifierOf(At.Token);
    return !Code.isAny(Code.prev(At.Token), {".", "->"}) &&
           !Code.isAny(Qualifier, {"std", "thrust", "cub"});
  }

  /// The argument that stands where `Function` has the handle, if it is that.
  TokenRange handleAmong(FileId File, ArrayRef<TokenRange> Arguments,
                         const Signature &Function) const {
    const ArrayRef<TokenRange> List = Function.Parameters;
    const size_t Index =
        llvm::count_if(List, [&, Own = handleOf(Function)](TokenRange Item) {
          return Item.Last < Own.First;
        });
    // A macro may stand for several of the other arguments.
    for (const size_t Position :
         {Arguments.size() + Index - List.size(), Index})
      if (Position < Arguments.size() &&
          handleNameOf(All[File], Arguments[Position], false) == Of.Name &&
          (Function.takes(Arguments.size()) ||
           llvm::all_of(
               Arguments.drop_front(Position),
               [&](TokenRange Item) { return mayBeHandle(File, Item); })))
        return Arguments[Position];
    return {};
  }

  /// Returns whether the call passes the handle.
  bool followCall(Place At, const CallSyntax &Call, Taker &Next) {
    const Lexed &Code = All[At.File];
    const SmallVector<TokenRange, 4> Arguments =
        Code.items(Call.Open, Call.Close, true);
    const size_t Passed = llvm::count_if(
        Arguments, [&](TokenRange Item) { return mayBeHandle(At.File, Item); });
    bool Fits = false, LacksHandles = false, IsInReach = false;
    for (const Signature &Function : Next.With) {
      if (!mayReach(At, Call, Function))
        continue;
      if (const TokenRange Handle = handleAmong(At.File, Arguments, Function)) {
        Next.Items[{At.File, Call.Open}] = Handle;
        Next.IsCalled = true;
        Next.IsHandMade |= !isPassedAsUsual(Code, Call, Handle) ||
                           passesOtherHandles(Code, Arguments, Function);
        return true;
      }
      IsInReach = true;
      Fits |= Function.takes(Arguments.size());
      LacksHandles |=
          Passed < handlesIn(Function) &&
          Function.takes(Arguments.size() - Passed + handlesIn(Function));
    }
    if (!IsInReach || llvm::any_of(Next.Without, [&](const Signature &Other) {
          return mayReach(At, Call, Other) && Other.takes(Arguments.size());
        }))
      return false;
    if (!Call.ConfigOpen &&
        llvm::none_of(functionsAround(At), [&](const auto &Around) {
          return runsOnDevice(*Around.first, Around.second);
        }))
      return false;
    if (hasOwnDeclaration(At, Next) || isLocalVariable(At))
      return false;
    Next.IsCalled = true;
    const bool MayHideArguments = llvm::any_of(Arguments, [&](TokenRange Item) {
      return Code.isAny(Item.Last, {"...", "__VA_ARGS__"}) ||
             !All.macrosNamed(Within, Code.text(Item.First)).empty();
    });
    if (!LacksHandles && (!Call.ConfigOpen || Fits || Passed)) {
      Next.IsHandMade |= Fits;
      Result.HasStandIns |= Fits;
    } else if (MayHideArguments) {
      Next.Doubts.push_back({Gap::NoArgument, At});
    } else {
      addGap(Gap::NoArgument, At);
    }
    return false;
  }

  /// Whether something else stands where another texture's handle belongs.
  bool passesOtherHandles(const Lexed &Code, ArrayRef<TokenRange> Arguments,
                          const Signature &Function) const {
    const Lexed &Home = All[Function.Name.File];
    return Arguments.size() == Function.Parameters.size() &&
           llvm::any_of(llvm::seq(Arguments.size()), [&](size_t Index) {
             const TokenRange Parameter = Function.Parameters[Index];
             const StringRef Name = handleNameOf(Home, Parameter, true);
             return Shared.Handles.contains(Name) &&
                    handleNameOf(Code, Arguments[Index], false) != Name;
           });
  }

  bool isLocalVariable(Place Name) const {
    const Lexed &Code = All[Name.File];
    const Scope *Body = Code.enclosing(Name.Token, Scope::Function);
    return Body &&
           llvm::any_of(llvm::seq(Body->Head, Name.Token), [&](TokenId T) {
             return Code.is(T, All.text(Name)) && declaresVariable(Code, T);
           });
  }

  /// Another unit may share a header with this one, and have its own function
  /// of the name.
  bool hasOwnDeclaration(Place Call, const Taker &Next) const {
    const ArrayRef<FileId> Seen = All.companions(Call.File);
    return llvm::none_of(Next.With,
                         [&](const Signature &Function) {
                           return llvm::binary_search(Seen, Function.Name.File);
                         }) ||
           (!llvm::binary_search(Within, Call.File) &&
            llvm::any_of(signaturesNamed(All, Call.File, All.text(Call)),
                         [&](const Signature &Own) { return !handleOf(Own); }));
  }

  /// Whether the function has lost its handles, as when a merge brings its old
  /// head back.
  bool isSurplus(FileId File, ArrayRef<TokenRange> Arguments,
                 ArrayRef<Signature> Functions) const {
    const size_t Passed = llvm::count_if(
        Arguments, [&](TokenRange Item) { return mayBeHandle(File, Item); });
    return llvm::none_of(Functions,
                         [&](const Signature &Function) {
                           return Function.takes(Arguments.size());
                         }) &&
           llvm::any_of(Functions, [&](const Signature &Function) {
             return !handleOf(Function) &&
                    Function.takes(Arguments.size() - Passed +
                                   handlesIn(Function));
           });
  }

  /// The taker to which the mention is passed as its handle; empty if none.
  StringRef takerOf(Place At) {
    const Lexed &Code = All[At.File];
    const Place Open{At.File, Code[At.Token].Bracket};
    const StringRef Callee = Code.text(ownerOfList(Code, Open.Token));
    if (!Open.Token || findApi(Callee) || Callee == "decltype" ||
        !All.macrosNamed(Within, Callee).empty())
      return "";
    if (const auto Known = Takers.find(Callee); Known != Takers.end())
      if (const auto Item = Known->second.Items.find(Open);
          Item != Known->second.Items.end())
        return Item->second.contains(At.Token) ? Callee : "";
    const SmallVector<TokenRange, 4> Arguments =
        Code.items(Open.Token, Code.closing(Open.Token), true);
    const auto *Own = llvm::find_if(
        Arguments, [&](TokenRange Item) { return Item.contains(At.Token); });
    if (Own == Arguments.end() || handleNameOf(Code, *Own, false) != Of.Name)
      return "";
    // What no function is named after is an object.
    std::vector<Signature> Functions = signaturesNamed(All, Within, Callee);
    const StringRef Name = Functions.empty() ? "operator" : Callee;
    if (Functions.empty())
      Functions = signaturesNamed(All, Within, Name);
    const bool IsTaken =
        Name == "operator" &&
        llvm::any_of(Functions, [&](const Signature &Function) {
          return handleOf(Function) && Function.takes(Arguments.size()) &&
                 handleAmong(At.File, Arguments, Function).contains(At.Token);
        });
    if (!IsTaken &&
        (Name != Callee || !isSurplus(At.File, Arguments, Functions)))
      return "";
    Takers[Name].Items[Open] = *Own;
    Takers[Name].IsCalled = true;
    return Name;
  }

  /// Whether the mention is passed to a function or macro that needs to know
  /// its type.
  bool isPassedAsTyped(Place At) const {
    const Lexed &Code = All[At.File];
    if (!Code.isWholeArgument({Code.qualifiedStart(At.Token), At.Token}))
      return false;
    const TokenId Open = Code[At.Token].Bracket;
    const StringRef Callee = Code.text(Code.calleeOf(Open));
    const size_t Index =
        llvm::count_if(Code.items(Open, Code.closing(Open), true),
                       [&](TokenRange Item) { return Item.Last < At.Token; });
    auto FetchesFromIt = [&](Place Macro) {
      const Lexed &Home = All[Macro.File];
      const Directive &Defined = Home.directiveOf(Macro.Token);
      for (TokenId T = Defined.Body; T && Index < Defined.Parameters.size();
           T = Home.next(T))
        if (Home.is(T, Defined.Parameters[Index]))
          if (const Use Seen = classifyUse(Home, T);
              Seen.Is == Use::Fetch && lacksType(Home, Seen.Callee))
            return true;
      return false;
    };
    auto TakesTexture = [&](const Signature &Function) {
      return Index < Function.Parameters.size() &&
             Shared.TypedNames.contains(
                 {Function.Name.File, Function.Parameters[Index].Last});
    };
    const std::vector<Place> Macros = All.macrosNamed(Within, Callee);
    const std::vector<Signature> Functions =
        signaturesNamed(All, Within, Callee);
    return Macros.empty()
               ? !Functions.empty() && llvm::all_of(Functions, TakesTexture)
               : llvm::all_of(Macros, FetchesFromIt);
  }

  bool mayMeanNamesake(const Scope &Body, Place Site) const {
    const Lexed &Code = All[Site.File];
    return HasGlobalNamesake ||
           (HasMemberNamesake && (Code.qualifierOf(Body.Name) ||
                                  Code.enclosing(Site.Token, Scope::Class)));
  }

  /// In `name.object()`, the name may be that of another texture.
  void followObject(Place At, StringRef Callee) {
    const Lexed &Code = All[At.File];
    const TokenId Start = Code.qualifiedStart(At.Token),
                  Close = Code.closing(At.Token + 3);
    if (const auto Holder = Holders.find({At.File, Code.next(Close)});
        Holder != Holders.end())
      Callee = Holder->second;
    HasStrayHandle |= Callee.empty();
    if (Callee.empty())
      return;
    Takers[Callee].IsHandMade |=
        Start != At.Token
            ? HasGlobalNamesake &&
                  Code.spell({Start, At.Token}) !=
                      "::" + Found.first(Of).Namespace + Of.Name
            : llvm::any_of(functionsAround(At), [&](const auto &Around) {
                return Locals.contains(Around.first) ||
                       mayMeanNamesake(*Around.first, Around.second);
              });
  }

  void followMention(Place At) {
    const Lexed &Code = All[At.File];
    const Use Seen = classifyUse(Code, At.Token);
    const bool IsFetch = Seen.Is == Use::Fetch;
    const StringRef Callee = takerOf(At);
    if (Code.is(Code.next(Code.next(At.Token)), "object"))
      return followObject(At, Callee);
    for (const auto &[Body, Site] : functionsAround(At)) {
      const auto Declared = Locals.find(Body);
      if (Declared == Locals.end()) {
        if (!mayMeanNamesake(*Body, Site) &&
            (IsFetch || (runsOnDevice(*Body, Site) &&
                         (!Callee.empty() || isPassedAsTyped(At)))))
          addGap(Gap::NoParameter, Site);
        else if (!Callee.empty())
          Takers[Callee].IsHandMade = true;
        continue;
      }
      const auto [Name, IsPlain] = Declared->second;
      if (Name.empty()) {
        if (!Callee.empty())
          Takers[Callee].IsHandMade = true;
        continue;
      }
      Taker &Around = Takers[Name];
      if (!Callee.empty()) {
        Around.Neighbours.insert(Callee);
        Takers[Callee].Neighbours.insert(Name);
        continue;
      }
      Around.Uses.push_back(At);
      if (IsPlain && (IsFetch ? lacksType(Code, Seen.Callee) &&
                                    !isOverloaded(Code.text(Seen.Callee))
                              : isPassedAsTyped(At)))
        addGap(Gap::NoFetchType, At);
      else
        Around.IsHandMade |= (IsPlain && !IsFetch) ||
                             Code.is(Code.next(At.Token), ".") ||
                             Code.isAssigned({At.Token, At.Token});
    }
  }

  bool isOverloaded(StringRef Fetch) const {
    return !signaturesNamed(All, Within, Fetch).empty() ||
           !All.macrosNamed(Within, Fetch).empty();
  }

  /// What hands the handle to such a function, or gets it from one, has to stay
  /// as well.
  void keepHandMadeLists() {
    std::vector<StringRef> Pending;
    for (const auto &[Name, Next] : Takers)
      if (Next.IsHandMade)
        Pending.push_back(Name);
    while (!Pending.empty()) {
      const Taker &Kept = Takers[Pending.back()];
      Pending.pop_back();
      for (const StringRef Name : Kept.Neighbours)
        if (!std::exchange(Takers[Name].IsHandMade, true))
          Pending.push_back(Name);
    }
  }

  const HandleTracer &Shared;
  const Sources &All;
  const Survey &Found;
  const Texture &Of;
  const std::vector<FileId> Within;
  std::map<StringRef, Taker> Takers;
  std::map<const Scope *, Local> Locals; ///< By the function's body.
  /// The kernels whose arrays point to a handle, by the end of its declaration.
  std::map<Place, StringRef> Holders;
  bool HasGlobalNamesake = false, HasMemberNamesake = false;
  bool HasStrayHandle = false;
  HandleFlow Result;
};

HandleTracer::HandleTracer(const Sources &All, const Survey &Found)
    : All(All), Found(Found) {
  for (const Texture &Next : Found.ConvertedTextures)
    Handles.insert(Next.Name);
  for (const TypedName &Next : Found.TypedNames)
    TypedNames.insert(Next.At);
}

HandleFlow HandleTracer::trace(const Texture &Of) const {
  const Declaration &First = Found.first(Of);
  if (First.IsOnDevice || First.isMember() || First.InMacro)
    return {};
  return Trace(*this, Of).run();
}

} // namespace texmigrate
