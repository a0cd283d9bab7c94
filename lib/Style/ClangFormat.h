// Takes from clang-format's layout of a file what stays within edited lines.

#ifndef TEXMIGRATE_STYLE_CLANGFORMAT_H
#define TEXMIGRATE_STYLE_CLANGFORMAT_H

#include "Style/Draft.h"
#include "Style/StyleFiles.h"
#include "llvm/ADT/DenseSet.h"

namespace texmigrate {

struct Formatted {
  std::vector<Edit> Layout;
  /// The edited lines that may still be too long: those of macros and of
  /// statements whose layout could not be taken.
  std::vector<unsigned> Declined;
};

/// `Macros` names those that the file's code may use. Directives stay as they
/// are.
Formatted formatEditedLines(const Draft &File, const FormatStyle &Style,
                            const llvm::DenseSet<StringRef> &Macros);

/// Whether clang-format would move the include at `Offset` of `Text`.
bool wouldSortInclude(const FormatStyle &Style, StringRef Path, StringRef Text,
                      unsigned Offset);

} // namespace texmigrate

#endif
