#include "Plan/HandleKinds.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Handles.h"

namespace texmigrate {
namespace {

struct HandleList {
  bool HasTyped = false;
  std::vector<unsigned> Plain;
  std::vector<StringRef> ConvertedPlain;
};

} // namespace

static void addConvertedHandles(const PlanInputs &Given, Place Open,
                                const std::set<StringRef> &Converted,
                                HandleList &Into) {
  const Lexed &Code = Given.All[Open.File];
  for (const TokenRange Item :
       Code.items(Open.Token, Code.closing(Open.Token), true)) {
    const StringRef Name = handleNameOf(Code, Item, /*IsParameter=*/true);
    if (!Converted.contains(Name))
      continue;
    if (isPlainHandle(Code, Item.First))
      Into.ConvertedPlain.push_back(Name);
    else
      Into.HasTyped = true;
  }
}

MixedHandles findMixedHandles(const PlanInputs &Given,
                              ArrayRef<Outcome> Forms) {
  std::map<Place, HandleList> Signatures;
  std::map<unsigned, std::vector<const HandleList *>> OfPlain;
  for (const auto &[Index, Takes] : llvm::enumerate(Forms)) {
    const auto *Parameter = std::get_if<ParameterForm>(&Takes);
    if (!Parameter)
      continue;
    for (const auto &[Open, List] : Parameter->Threads.Lists) {
      if (!List.isDeclaration())
        continue;
      HandleList &Into = Signatures[Open];
      Into.HasTyped |= Parameter->Threads.IsTyped;
      if (!Parameter->Threads.IsTyped) {
        Into.Plain.push_back(Index);
        OfPlain[Index].push_back(&Into);
      }
    }
  }
  std::set<StringRef> Converted;
  for (const Texture &Next : Given.Found.ConvertedTextures)
    Converted.insert(Next.Name);
  std::vector<const HandleList *> Pending;
  for (auto &[Open, Next] : Signatures) {
    addConvertedHandles(Given, Open, Converted, Next);
    if (Next.HasTyped)
      Pending.push_back(&Next);
  }

  MixedHandles Result;
  while (!Pending.empty()) {
    const HandleList &Next = *Pending.back();
    Pending.pop_back();
    for (const StringRef Name : Next.ConvertedPlain)
      Result.Converted.emplace(Name);
    for (const unsigned Index : Next.Plain)
      if (auto Reached = OfPlain.extract(Index)) {
        Result.Clusters.push_back(Index);
        llvm::append_range(Pending, Reached.mapped());
      }
  }
  return Result;
}

} // namespace texmigrate
