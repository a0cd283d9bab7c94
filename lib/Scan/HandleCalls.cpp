// Follows the name of a function that takes a handle to its declarations, calls
// and launches.

#include "Scan/HandleTrace.h"
#include "Syntax/Macros.h"

namespace texmigrate {

bool isPassedAsUsual(const Lexed &Code, const CallSyntax &Call,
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

bool HandleTracer::Trace::isKernel(const Signature &Function) const {
  return headMayHave(All, Within, Function.Name, {"__global__"});
}

/// A pointer may lead to more of them.
void HandleTracer::Trace::followTakers() {
  for (size_t Count = 0; Count < Takers.size();) {
    Count = Takers.size();
    for (auto &[Name, Next] : Takers)
      if (!std::exchange(Next.IsFollowed, true))
        followTaker(Name, Next);
  }
}

/// A unit that sees none of the kernel's declarations may have its own. It is
/// another kernel's, if a second one has the name.
std::vector<Signature>
HandleTracer::Trace::prototypesOutside(const Signature &Kernel,
                                       ArrayRef<FileId> Users) const {
  if (!isKernel(Kernel) || headMayHave(All, Within, Kernel.Name, {"static"}))
    return {};
  std::vector<FileId> Others;
  std::ranges::set_difference(Shared.CudaFiles, Users,
                              std::back_inserter(Others));
  All.index(Others);
  std::vector<Signature> Result =
      signaturesNamed(All, Others, All.text(Kernel.Name));
  if (llvm::any_of(Result, [](const Signature &Next) { return Next.Body; }))
    return {};
  // A header that nothing includes is in no build.
  llvm::erase_if(Result, [&](const Signature &Next) {
    return Found.Others->isForeign(Next.Name) ||
           isHeader(All.Files[All.Files.unitsOf(Next.Name.File).front()].Kind);
  });
  return Result;
}

void HandleTracer::Trace::followTaker(StringRef Name, Taker &Next) {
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
  if (Name == "operator")
    return checkFunctorCalls(Next);
  if (Next.With.empty())
    return;
  llvm::erase_if(Next.Without, [&](const Signature &Declared) {
    const bool IsOld = isOldPrototype(Declared, Next);
    if (IsOld)
      addGap(Gap::Prototype, Declared.Name);
    return IsOld;
  });
  sortUnique(Users);
  for (const Signature &Declared : prototypesOutside(Next.With.front(), Users))
    if (isOldPrototype(Declared, Next))
      addGap(Gap::Prototype, Declared.Name);
  std::vector<Place> Others, Variables;
  for (const Place At : All.occurrences(Users, Name)) {
    const Lexed &Code = All[At.File];
    if (!Code.isCode(At.Token) || Found.Others->isForeign(At) ||
        isRuntimeHeader(All, At.File) || Code.isInUsingDeclaration(At.Token) ||
        signatureAt(All, At))
      continue;
    if (const std::optional<CallSyntax> Call = callAfter(Code, At.Token))
      Next.IsLaunched |= followCall(At, *Call, Next) && Call->ConfigOpen;
    else if (declaresVariable(Code, At.Token) && !isLaunchedByAddress(At))
      Variables.push_back(At);
    else if (!Code.isAny(Code.prev(At.Token), {".", "->"}) &&
             !Code.is(Code.next(At.Token), "::"))
      Others.push_back(At);
  }
  if (isKernel(Next.With.front()))
    for (const Place At : Others)
      if (!mayNameOther(At, Next, Variables))
        followAddress(At, Next);
}

size_t HandleTracer::Trace::indexOfHandle(const Signature &Function) const {
  return llvm::count_if(Function.Parameters,
                        [Own = handleOf(Function)](TokenRange Item) {
                          return Item.Last < Own.First;
                        });
}

size_t HandleTracer::Trace::handlesIn(const Signature &Function) const {
  return llvm::count_if(Function.Parameters, [&](TokenRange Item) {
    return isHandle(All[Function.Name.File], Item);
  });
}

bool HandleTracer::Trace::isOldPrototype(const Signature &Declared,
                                         const Taker &Next) const {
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

void HandleTracer::Trace::settleDoubts() {
  for (Taker &Next : llvm::make_second_range(Takers)) {
    if (!Next.Addresses.empty())
      settleAddresses(Next);
    if (!Next.Doubts.empty())
      Next.IsHandMade |= !Strays.empty() || !ownObjects().empty();
    if (Strays.empty())
      for (const Place At : Next.Doubts)
        addGap(Gap::NoArgument, At);
    // Nothing tells it from a function for objects of the user's own, unless
    // its twin in another arm of an #if has its old head again.
    auto ReadsTexture = [&](const Signature &Twin) {
      return Twin.Body && llvm::any_of(Result.Gaps, [&](Gap Missing) {
               return Missing.Is == Gap::NoParameter &&
                      Missing.At.File == Twin.Name.File &&
                      TokenRange{Twin.Body->Open, Twin.Body->Close}.contains(
                          Missing.At.Token);
             });
    };
    Next.IsHandMade |=
        !Next.IsCalled && llvm::none_of(Next.Without, ReadsTexture);
  }
}

bool HandleTracer::Trace::mayHideArguments(
    const Lexed &Code, ArrayRef<TokenRange> Arguments) const {
  return llvm::any_of(Arguments, [&](TokenRange Item) {
    return Code.isAny(Item.Last, {"...", "__VA_ARGS__"}) ||
           !All.macrosNamed(Within, Code.text(Item.First)).empty();
  });
}

/// Whether the arguments would fit if they had all the function's handles.
bool HandleTracer::Trace::lacksHandles(FileId File,
                                       ArrayRef<TokenRange> Arguments,
                                       const Signature &Function) const {
  const size_t Passed = llvm::count_if(
      Arguments, [&](TokenRange Item) { return mayBeHandle(File, Item); });
  return Passed < handlesIn(Function) &&
         Function.takes(Arguments.size() - Passed + handlesIn(Function));
}

bool HandleTracer::Trace::mayBeHandle(FileId File, TokenRange Argument) const {
  const Lexed &Code = All[File];
  const StringRef Name = handlePassedBy(File, Argument);
  if (Name.empty() || Shared.Handles.contains(Name))
    return !Name.empty();
  const auto [Known, IsNew] = Shared.PlainHandles.try_emplace({File, Name});
  if (IsNew)
    Known->second = llvm::any_of(All.occurrences(File, Name), [&](TokenId T) {
      return isPlainHandle(Code, Code.prev(T));
    });
  return Known->second;
}

bool HandleTracer::Trace::mayReach(Place At, const CallSyntax &Call,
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
TokenRange HandleTracer::Trace::handleAmong(FileId File,
                                            ArrayRef<TokenRange> Arguments,
                                            const Signature &Function) const {
  const ArrayRef<TokenRange> List = Function.Parameters;
  const size_t Index = indexOfHandle(Function);
  // A macro may stand for several of the other arguments.
  for (const size_t Position : {Arguments.size() + Index - List.size(), Index})
    if (Position < Arguments.size() &&
        handlePassedBy(File, Arguments[Position]) == Of.Name &&
        (Function.takes(Arguments.size()) ||
         llvm::all_of(
             Arguments.drop_front(Position),
             [&](TokenRange Item) { return mayBeHandle(File, Item); })))
      return Arguments[Position];
  return {};
}

/// For a call without the handle, which a namesake would accept.
bool HandleTracer::Trace::meansTaker(Place Call, const Taker &Next) {
  if (All.isDead(Call) || Found.Guards->isOnlyForOldCuda(Call))
    return false;
  std::set<Place> Names;
  for (const Signature &Function : Next.With)
    Names.insert(Function.Name);
  const std::optional<bool> Answer =
      Shared.Resolve ? Shared.Resolve(Call, Names) : std::nullopt;
  if (!Answer)
    Result.Ambiguous.push_back(Call);
  return Answer.value_or(false);
}

/// Returns whether the call passes the handle.
bool HandleTracer::Trace::followCall(Place At, const CallSyntax &Call,
                                     Taker &Next) {
  const Lexed &Code = All[At.File];
  const SmallVector<TokenRange, 4> Arguments =
      Code.items(Call.Open, Call.Close, true);
  const bool PassesAny = llvm::any_of(
      Arguments, [&](TokenRange Item) { return mayBeHandle(At.File, Item); });
  if (isContested(At, Call, Next))
    Next.Contested.push_back(At);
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
    LacksHandles |= lacksHandles(At.File, Arguments, Function);
  }
  if (!IsInReach)
    return false;
  if (!Call.ConfigOpen &&
      llvm::none_of(functionsAround(At), [&](const auto &Around) {
        return runsOnDevice(*Around.first, Around.second);
      }))
    return false;
  if (hasOwnDeclaration(At, Next) || isLocalVariable(At))
    return false;
  if (llvm::any_of(Next.Without,
                   [&](const Signature &Other) {
                     return Other.takes(Arguments.size()) &&
                            mayCallNamesake(At, Call, Other);
                   }) &&
      !(LacksHandles && meansTaker(At, Next)))
    return false;
  Next.IsCalled = true;
  if (!LacksHandles && (!Call.ConfigOpen || Fits || PassesAny)) {
    Next.IsHandMade |= Fits;
    Result.HasStandIns |= Fits;
  } else if (mayHideArguments(Code, Arguments)) {
    Next.Doubts.push_back(At);
  } else if (classOf(All, Next.With.front()) != All.text(At)) {
    // A constructor's arguments are left to checkHeldHandles.
    addGap(Gap::NoArgument, At);
  }
  return false;
}

/// Whether something else stands where another texture's handle belongs.
bool HandleTracer::Trace::passesOtherHandles(const Lexed &Code,
                                             ArrayRef<TokenRange> Arguments,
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

bool HandleTracer::Trace::isLocalVariable(Place Name) const {
  const Lexed &Code = All[Name.File];
  const Scope *Body = Code.enclosing(Name.Token, Scope::Function);
  return Body &&
         llvm::any_of(llvm::seq(Body->Head, Name.Token), [&](TokenId T) {
           return Code.is(T, All.text(Name)) && declaresVariable(Code, T);
         });
}

/// Another unit may share a header with this one, and have its own function
/// of the name.
bool HandleTracer::Trace::hasOwnDeclaration(Place Call,
                                            const Taker &Next) const {
  const ArrayRef<FileId> Seen = All.companions(Call.File);
  return llvm::none_of(Next.With,
                       [&](const Signature &Function) {
                         return llvm::binary_search(Seen, Function.Name.File);
                       }) ||
         (!llvm::binary_search(Within, Call.File) &&
          llvm::any_of(signaturesNamed(All, Call.File, All.text(Call)),
                       [&](const Signature &Own) { return !handleOf(Own); }));
}

} // namespace texmigrate
