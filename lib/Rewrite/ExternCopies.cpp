// Marks the extern declarations that, without -rdc, made a copy with a blank
// sampler. See Plan/Sharing.h.

#include "Rewrite/Emitter.h"

namespace texmigrate {

static bool hasBlankCopies(const Outcome &Takes) {
  const auto *Parameter = std::get_if<ParameterForm>(&Takes);
  const auto *Global = std::get_if<GlobalForm>(&Takes);
  return (Parameter && Parameter->Shares == Sharing::AsLinkedAndBlank) ||
         (Global && Global->Shares == Sharing::AsLinkedAndBlank);
}

static void mark(Emitter &Out, const Declaration &Declared) {
  const Lexed &Code = Out.All[Declared.File];
  const Place Type = Out.Found.Types[Declared.Type].At;
  const std::string Mark = "TEXSHIM_EXTERN_COPY(" + Code.spell(Declared.Name) +
                           ", " + Code.spell(Declared.StorageWords) + ")";
  TokenId Last = Declared.Last;
  for (const Declaration &Next : Out.Found.Declarations)
    if (Next.Type == Declared.Type)
      Last = std::max(Last, Next.Last);

  if (const Directive *If = conditionOfExtern(Code, Declared)) {
    const std::string Break = Out.Edits.newLineLike(Type);
    const Place Semicolon{Declared.File, Code.next(Last)};
    const std::optional<unsigned> End = Out.Edits.endOfLineAfter(Semicolon);
    const unsigned At = End.value_or(Code.end(Semicolon.Token));
    Out.Edits.replace(Declared.File, At, At,
                      Break + Code.text(If->Tokens) + Break + Mark + ";" +
                          Break + "#endif" + (End ? "" : Break));
  } else {
    addAfterDeclaration(Out, {Declared.File, Declared.Head}, Last, Mark);
  }
}

void markExternCopies(Emitter &Out, const Selection &Chosen,
                      const Plan &Decided) {
  for (const auto &[Of, Takes] :
       llvm::zip_equal(Chosen.Clusters, Decided.Forms))
    if (hasBlankCopies(Takes))
      for (const Declaration *Next : Of.Declarations)
        if (Next->IsExtern && !Next->Initializer)
          mark(Out, *Next);
}

} // namespace texmigrate
