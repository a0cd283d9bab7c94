// Launches through pointers. The pointer's type gains the handle, and so does
// every kernel that it may point to.

#include "Plan/Threader.h"
#include "Scan/KernelPointers.h"

namespace texmigrate {

/// False unless the kernel at `At` goes to pointers whose uses are all seen.
bool Threader::changePointers(const Unit &In, Place At) {
  if (StoredKernels.contains({In.View.Main, At}))
    return true;
  const PointerFlow Flow = followKernelPointer(In.View, At);
  if (!Flow.Escapes.empty() || Flow.Launches.empty())
    return false;
  const StringRef Key = All.text(At);
  std::set<StringRef> Names;
  for (const Place Mention : Flow.Kernels) {
    StoredKernels.emplace(In.View.Main, Mention);
    Names.insert(All.text(Mention));
  }
  SmallVector<Function> Kernels;
  for (const StringRef Name : Names) {
    bool IsDefined = false;
    for (const Signature &Next : signaturesNamed(All, In.View.Files, Name)) {
      IsDefined |= bool(Next.Body);
      if (In.functionsNamed(Name).empty())
        Result.doubt(In, Why::NameNotUnderstood, Next.Name, Name);
    }
    if (!IsDefined || llvm::any_of(In.functionsNamed(Name), [](Function F) {
          return F->Runs != Side::Kernel;
        }))
      Result.reject(Why::NotCalledDirectly, At, Key);
    llvm::append_range(Kernels, In.functionsNamed(Name));
  }
  if (Result.isRejected())
    return true;

  for (const Function Next : Kernels) {
    change(*Next.Fact);
    Changed[Next->Name].Callers.insert(In.View.Main);
  }
  for (const auto &[Open, Name] : Flow.Types)
    if (Threading::List *Parameters =
            addList({Open.File, Name}, Open.Token, Kernels)) {
      Parameters->Is = Threading::List::UnusedParameter;
      Parameters->Key = Key;
      DeclaredBeforeSignatures = false;
    }
  for (const auto &[First, Last] : Flow.Launches) {
    const Place End{First.File, Last};
    const std::optional<CallSyntax> Call = callAfter(All[End.File], Last);
    if (!Call || !Call->ConfigOpen) {
      if (!changeArrayLaunch(In, First, Last, Kernels))
        Result.reject(Why::NotCalledDirectly, First, Key);
      continue;
    }
    // Before C++17, the kernel may be picked after the handle is taken.
    if (const Place Rebind = First == End ? Place()
                                          : rebindsIn(In).findRebindIn(
                                                End.File, {First.Token, Last}))
      Result.reject(Why::ArgumentMayRebind, First, All.describe(Rebind));
    if (Threading::List *Arguments = addList(End, Call->Open, Kernels)) {
      Arguments->Key = Key;
      passAtLaunch(In, End, {First.Token, Last}, *Call, Kernels, *Arguments);
    }
  }
  return true;
}

/// What depends on the handle's type and its place in the lists.
void Threader::checkLaunchesByAddress() {
  // A pointer's type has the handle last.
  for (const Place Kernel : llvm::make_second_range(StoredKernels))
    if (WithOpenEnd.contains(All.text(Kernel)))
      Result.reject(Why::NotCalledDirectly, Kernel, All.text(Kernel));
  // A variable of the shim's type takes its binding only when it is made.
  for (const Threading::List &List : llvm::make_second_range(Plan.Lists))
    if (List.SetBefore && Plan.IsTyped)
      Result.reject(Why::NotCalledDirectly, List.Function, List.Key);
}

} // namespace texmigrate
