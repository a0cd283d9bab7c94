#include "Output/Diff.h"
#include "Style/Style.h"
#include "clang/Tooling/ReplacementsYaml.h"

namespace texmigrate {

std::string exportFixes(ArrayRef<FileChange> Changes) {
  clang::tooling::TranslationUnitReplacements Fixes;
  for (const FileChange &Change : Changes)
    if (!Change.Removes) {
      // clang-apply-replacements sorts each block of includes that it touches.
      const FileChange Exported = withShimIncludeApart(Change);
      for (const Edit &Next : Exported.Edits)
        Fixes.Replacements.emplace_back(Change.Path, Next.Offset, Next.Length,
                                        Next.Text);
    }
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  llvm::yaml::Output Out(OS);
  Out << Fixes;
  return Text;
}

} // namespace texmigrate
