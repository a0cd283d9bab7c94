// Launches through pointers in converted code. The pointer's type, its launches
// and every kernel that it may point to have the handle last.

#include "Scan/HandleTrace.h"

namespace texmigrate {

/// A list of parameters or arguments, with the token that stands for it.
struct HandleTracer::Trace::PointerList {
  Place At, Open;
  Gap::Kind Lack;
  SmallVector<TokenRange, 4> Items;
  TokenRange Handle = {};
};

std::vector<HandleTracer::Trace::PointerList>
HandleTracer::Trace::listsOf(const PointerFlow &Flow) const {
  std::vector<PointerList> Lists;
  auto Add = [&](Place At, TokenId Open, Gap::Kind Lack) {
    const Lexed &Code = All[At.File];
    PointerList List{At, {At.File, Open}, Lack, itemsOfArray(Code, Open)};
    if (List.Items.size() == 1 && Code.spell(List.Items.front()) == "void")
      List.Items.clear();
    for (const TokenRange Item : llvm::reverse(List.Items)) {
      const StringRef Name = handleNameOf(Code, Item, Lack != Gap::NoArgument);
      if (Name == Of.Name)
        List.Handle = Item;
      if (List.Handle || !Shared.Handles.contains(Name))
        break;
    }
    Lists.push_back(std::move(List));
  };
  for (const auto &[Open, Name] : Flow.Types)
    Add({Open.File, Name}, Open.Token, Gap::Prototype);
  for (auto [First, Last] : Flow.Launches) {
    const Lexed &Code = All[First.File];
    const std::optional<ArrayLaunch> Launch = arrayLaunchOf(All, First, Last);
    TokenId Name = First.Token;
    while (!Code.isName(Name))
      ++Name;
    Add({First.File, Name},
        Launch ? Launch->Array
               : callAfter(Code, Last).value_or(CallSyntax()).Open,
        Gap::NoArgument);
  }
  std::set<StringRef> Names;
  for (const Place Kernel : Flow.Kernels)
    if (Names.insert(All.text(Kernel)).second) {
      // An overload that lacks the handle need not be the one that is meant.
      const std::vector<Signature> Declared =
          signaturesNamed(All, All.companions(Kernel.File), All.text(Kernel));
      auto With = llvm::find_if(Declared, [&](const Signature &Function) {
        return bool(handleOf(Function));
      });
      if (With == Declared.end())
        With = Declared.begin();
      if (With != Declared.end())
        Add(With->Name, With->Open, Gap::NoParameter);
    }
  return Lists;
}

/// Returns false unless the kernel at `At` goes to pointers that have to do
/// with the handle.
bool HandleTracer::Trace::followPointers(Place At) {
  if (StoredKernels.contains(At))
    return true;
  const PointerFlow Flow =
      followKernelPointer(All.unit(All.Files.unitsOf(At.File).front()), At);
  const std::vector<PointerList> Lists = listsOf(Flow);
  size_t Full = 0;
  for (const PointerList &List : Lists)
    if (List.Handle && (Flow.Escapes.empty() || List.Lack != Gap::NoParameter))
      Full = std::max(Full, List.Items.size());
  if (!Full || (Flow.Escapes.empty() && Flow.Launches.empty()))
    return false;

  const StringRef Name = All.text(At);
  Taker &Next = Takers[Name];
  StoredKernels.insert(Flow.Kernels.begin(), Flow.Kernels.end());
  for (const Place Kernel : Flow.Kernels) {
    Taker &Other = Takers[All.text(Kernel)];
    Other.IsCalled = true;
    Other.Neighbours.insert(Name);
    Next.Neighbours.insert(All.text(Kernel));
  }
  for (const auto &[First, Last] : Flow.Launches)
    if (const std::optional<ArrayLaunch> Launch =
            arrayLaunchOf(All, First, Last))
      followArray(First, *Launch, Name);
    else if (const auto Call = callAfter(All[First.File], Last))
      for (const PointerList &List : Lists)
        if (List.Handle && List.Open == Place{First.File, Call->Open}) {
          Next.Items[List.Open] = List.Handle;
          Next.IsLaunched = true;
          Next.IsHandMade |=
              !isPassedAsUsual(All[First.File], *Call, List.Handle);
          IndirectLaunches[List.Open] = Name;
        }
  for (const PointerList &List : Lists) {
    if (List.Handle && List.Lack == Gap::Prototype)
      Next.Items[List.Open] = List.Handle;
    else if (List.Handle)
      Next.IsHandMade |=
          List.Lack == Gap::NoArgument && !Next.Items.contains(List.Open);
    else if (List.Items.size() >= Full)
      Next.IsHandMade = true;
    else if (List.Lack == Gap::NoArgument &&
             mayHideArguments(All[List.At.File], List.Items))
      Next.Doubts.push_back(List.At);
    else
      addGap(List.Lack, List.At);
  }
  if (!Next.IsHandMade || !Next.With.empty())
    llvm::append_range(Next.Addresses, Flow.Escapes);
  return true;
}

/// A merge may have brought back the old head of every kernel that a launch by
/// address passes the handle to. Then no taker leads to that launch.
void HandleTracer::Trace::findLostKernels() {
  std::set<StringRef> Names;
  for (const FileId File : Within)
    if (isCFamily(All.Files[File].Kind))
      for (const Scope &Body : All[File].Scopes)
        if (Body.Is == Scope::Function &&
            !Takers.contains(All[File].text(Body.Name)))
          if (const auto Function = signatureAt(All, {File, Body.Name});
              Function && isKernel(*Function))
            Names.insert(All[File].text(Body.Name));
  for (const StringRef Name : Names)
    for (const Place At : All.occurrences(Within, Name)) {
      if (callAfter(All[At.File], At.Token) || Found.Others->isForeign(At))
        continue;
      const std::optional<ArrayLaunch> Launch = arrayLaunchOf(All, At);
      if (!Launch)
        followPointers(At);
      else if (const size_t Count =
                   itemsOfArray(All[At.File], Launch->Array).size();
               llvm::none_of(signaturesNamed(All, Within, Name),
                             [&](const Signature &Function) {
                               return Function.takes(Count);
                             }))
        followArray(At, *Launch, Name);
    }
}

} // namespace texmigrate
