#include "Rewrite/PlainForm.h"

namespace texmigrate {

void emit(Emitter &Out, const Cluster &Of, const PlainForm &Form) {
  std::visit([&](const auto &Binding) { emitBinding(Out, Of, Form, Binding); },
             Form.Binding.Kept);
}

void finishPlainForms(Emitter &Out, const Selection &Chosen,
                      const Plan &Decided) {
  std::vector<std::pair<const Cluster *, const PlainForm *>> Blocks;
  for (const auto &[Of, Takes] :
       llvm::zip_equal(Chosen.Clusters, Decided.Forms))
    if (const auto *Plain = std::get_if<PlainForm>(&Takes);
        Plain && std::holds_alternative<BlockBinding>(Plain->Binding.Kept))
      Blocks.emplace_back(&Of, Plain);
  emitReleases(Out, Blocks);
}

} // namespace texmigrate
