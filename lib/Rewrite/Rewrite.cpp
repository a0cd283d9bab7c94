#include "Rewrite/Emitter.h"
#include "Syntax/Macros.h"

namespace texmigrate {

std::string Emitter::shimFunction(FileId File, StringRef Qualified) const {
  return isFunctionLikeMacro(All, All.companions(File),
                             Qualified.rsplit("::").second)
             ? ("(" + Qualified + ")").str()
             : Qualified.str();
}

Rewritten rewrite(const PlanInputs &Given, const Selection &Chosen,
                  const Plan &Decided) {
  Emitter Out{{Editor(Given.All), {}}, Given.All, Given.Found, Given.Settings};
  for (const Place At : Decided.MakeStatic)
    Out.Edits.insertBefore(At, "static ");
  // A stream that goes into a variable for one texture is there for all.
  for (const Outcome &Takes : Decided.Forms)
    if (const auto *Form = std::get_if<ParameterForm>(&Takes))
      for (const auto &[Start, Sequence] : Form->Threads.Sequences)
        addSequence(Out, Start, Sequence);
  for (const auto &[Of, Takes] :
       llvm::zip_equal(Chosen.Clusters, Decided.Forms))
    std::visit([&](const auto &Form) { emit(Out, Of, Form); }, Takes);
  finishPlainForms(Out, Chosen, Decided);
  rewriteDeclarations(Out);
  markExternCopies(Out, Chosen, Decided);
  // After the declarations, whose edits take some sites with them.
  for (const unsigned Index : Decided.Sites)
    emitSite(Out, Given.Found.Sites[Index]);
  rewriteLists(Out);
  rewriteHolders(Out);
  for (const Update &Next : Decided.Updates)
    emitUpdate(Out, Next);
  completeHelper(Out, Decided);
  sequenceLaunches(Out);
  moveDeclarations(Out);
  keepForOtherPlatforms(Out);
  return {std::move(Out.Edits), std::move(Out.Needs), std::move(Out.Helper)};
}

} // namespace texmigrate
