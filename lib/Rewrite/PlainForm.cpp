#include "Rewrite/PlainForm.h"

namespace texmigrate {

void emit(Emitter &Out, const Cluster &Of, const PlainForm &Form) {
  std::visit([&](const auto &Binding) { emitBinding(Out, Of, Form, Binding); },
             Form.Binding.Kept);
}

void finishPlainForms(Emitter &Out, const Selection &Chosen,
                      const Plan &Decided) {
  std::vector<std::pair<const Cluster *, const PlainForm *>> Blocks;
  std::map<FileId, std::set<TokenId>> HelperUses;
  for (const auto &[Of, Takes] :
       llvm::zip_equal(Chosen.Clusters, Decided.Forms)) {
    const auto *Plain = std::get_if<PlainForm>(&Takes);
    if (!Plain)
      continue;
    if (const auto *Helper = std::get_if<HelperBinding>(&Plain->Binding.Kept))
      for (const Place At : Helper->Types)
        HelperUses[At.File].insert(At.Token);
    else
      Blocks.emplace_back(&Of, Plain);
  }
  emitReleases(Out, Blocks);
  for (const auto &[File, Uses] : HelperUses)
    emitHelper(Out, File, Uses);
}

} // namespace texmigrate
