// Lays out the lines that a conversion edits, as their project would.
//
// This comes last, and only changes the blanks between tokens. A line without
// an edit is never touched. Where the project has a .clang-format, that
// decides. Otherwise, and for a statement of which it would also change other
// lines, a list that has grown too long is broken as the file breaks its own.

#ifndef TEXMIGRATE_STYLE_STYLE_H
#define TEXMIGRATE_STYLE_STYLE_H

#include "Syntax/Sources.h"

namespace texmigrate {

/// Adds the layout to the edits of C, C++ and CUDA files. Returns a warning for
/// each .clang-format that cannot be used.
std::vector<std::string> applyStyle(const Sources &All,
                                    ArrayRef<FileChange *> Changes);

/// The same change with blank lines between the shim's new include and its
/// neighbours. Tools that sort the blocks of includes they touch then leave the
/// project's own in their order.
FileChange withShimIncludeApart(FileChange Change);

} // namespace texmigrate

#endif
