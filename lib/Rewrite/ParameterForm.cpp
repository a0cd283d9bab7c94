// The texture stays on the host, and each launch passes its binding of that
// moment.

#include "Rewrite/Emitter.h"

namespace texmigrate {

void emitFetchTypes(Emitter &Out, const Threading &Threads) {
  for (const auto &[Fetch, Type] : Threads.FetchTypes)
    Out.Edits.insertAfter(
        Fetch, "<" + Type + (StringRef(Type).ends_with(">") ? " >" : ">"));
}

/// The stream may have gone into a variable.
static Threading::List withFinalStream(const Emitter &Out,
                                       Threading::List Launch) {
  const Lexed &Code = Out.All[Launch.Function.File];
  const auto Sequence = Out.Sequences.find(
      {Launch.Function.File, Code.qualifiedStart(Launch.Function.Token)});
  if (Sequence != Out.Sequences.end() && !Launch.Stream.empty())
    for (const LaunchSequence::Local &Next : Sequence->second.Locals)
      if (Next.Type == "cudaStream_t")
        Launch.Stream = Next.Name;
  return Launch;
}

void emitThreading(
    Emitter &Out, const Cluster &Of, const Threading &Threads,
    function_ref<std::string(const Threading::List &)> AtLaunch) {
  emitFetchTypes(Out, Threads);
  // A parameter is in no namespace.
  for (const Place At : Threads.DeviceUses)
    if (const TokenId Start = Out.All[At.File].qualifiedStart(At.Token);
        Start != At.Token)
      Out.Edits.replace(At.File, Out.All.offset({At.File, Start}),
                        Out.All.offset(At), "");
  for (const auto &[Start, Sequence] : Threads.Sequences)
    addSequence(Out, Start, Sequence);
  auto ItemFor = [&](const Threading::List &Next) {
    if (Next.Is == Threading::List::NamedParameter)
      return Threads.ParameterType + " " + Threads.Name;
    if (Next.Is == Threading::List::UnusedParameter)
      return Threads.ParameterType + " /*" + Threads.Name + "*/";
    return Next.Is == Threading::List::Launch
               ? AtLaunch(withFinalStream(Out, Next))
               : Threads.Name;
  };
  emitHolders(Out, Of, Threads, ItemFor);
  for (const auto &[Open, Next] : Threads.Lists) {
    if (Next.Goes != Threading::List::InBrackets)
      continue;
    ListChange &Change = Out.Lists[Open];
    Change.AtFront |= Next.AtFront;
    Change.IsDeclaration = Next.isDeclaration();
    Change.IsLaunch = Next.Is == Threading::List::Launch && Next.Holder.empty();
    if (Next.Holder.empty())
      Change.Items.push_back({&Of.first(), ItemFor(Next)});
    else if (Next.SetBefore)
      Change.Items.push_back({&Of.first(), "&" + Next.Holder,
                              Threads.ParameterType + " " + Next.Holder + ";",
                              Next.Holder + " = " + AtLaunch(Next) + ";",
                              Next.SetBefore});
    else
      Change.Items.push_back(
          {&Of.first(), "&" + Next.Holder,
           (Threads.IsTyped ? "auto" : Threads.ParameterType) + " " +
               Next.Holder + " = " + AtLaunch(Next) + ";"});
    if (Next.isDeclaration() &&
        StringRef(Threads.ParameterType).starts_with("texshim"))
      Out.needShim(Open);
  }
}

/// Without -rdc, references of one name in several units linked. Host objects
/// would not.
static Respelling::StorageChange
storageOf(const Sources &All, const Declaration &Declared, Sharing Shares) {
  if (Declared.isMember() || Declared.IsStatic ||
      All[Declared.File].inUnnamedNamespace(Declared.Head) ||
      Shares == Sharing::Extern)
    return Respelling::Keep;
  return Shares == Sharing::Own ? Respelling::MakeStatic
                                : Respelling::ByLinkage;
}

void emit(Emitter &Out, const Cluster &Of, const ParameterForm &Form) {
  for (const Declaration *Next : Of.Declarations)
    Out.Declarations.push_back({Next, storageOf(Out.All, *Next, Form.Shares),
                                "", "", Next->Lives == Storage::ThreadLocal});
  if (const TokenId Target = Form.Threads.MovesBefore) {
    TokenId &Earliest =
        Out.MovedDeclarations
            .try_emplace({Of.first().File, Of.first().Head}, Target)
            .first->second;
    Earliest = std::min(Earliest, Target);
  }
  emitThreading(Out, Of, Form.Threads, [](const Threading::List &Launch) {
    return Launch.Variable + ".object(" + Launch.Stream + ")";
  });
  // A texture that is itself a launch's argument is copied anyway; only a
  // stream has to be named.
  for (const auto &[At, Stream] : Form.Threads.LaunchArguments)
    if (!Stream.empty())
      Out.Edits.insertAfter(At, ".object(" + Stream + ")");
}

} // namespace texmigrate
