// What is left of undoing a file's conversion and converting it again.

#ifndef TEXMIGRATE_ENGINE_NETCHANGE_H
#define TEXMIGRATE_ENGINE_NETCHANGE_H

#include "Support/Edit.h"

namespace texmigrate {

/// The change of the real file that leads to the converted text. `Redo` edits
/// the text that `Undo` gives. `Names` are those of the undoing edits that are
/// taken back unless `Redo` touches them.
Expected<FileChange> netChange(FileChange Undo, ArrayRef<Edit> Names,
                               ArrayRef<Edit> Redo);

/// Whether one of the sorted edits changes a byte from `Start` to before `End`.
bool isTouched(ArrayRef<Edit> Edits, unsigned Start, unsigned End);

/// The line of a comment that the change takes out, other than one that names
/// an unused parameter after one of `Handles`.
std::optional<unsigned> lineOfLostComment(const FileChange &Change,
                                          ArrayRef<StringRef> Handles);

/// Of a launch that passes the handle, and would get it once more.
std::optional<unsigned> lineOfRepeatedHandle(const FileChange &Change,
                                             StringRef Handle);

} // namespace texmigrate

#endif
