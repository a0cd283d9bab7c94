// Recognizes a texture's declaration in text that a program will print or
// compile later, whatever the language of that program.
//
// The declaration may be cut by a template's holes, or spread over several
// literals. Prose that only mentions `texture<>` is not one.

#ifndef TEXMIGRATE_SCAN_PRINTEDCODE_H
#define TEXMIGRATE_SCAN_PRINTEDCODE_H

#include "Support/LLVM.h"

namespace texmigrate {

bool looksLikeCuda(StringRef Text);

/// Whether the word `texture` or `surface` at `Offset` starts a declaration.
/// Unless the text is known to be code, it takes a hole to show that.
bool printsDeclaration(StringRef Text, size_t Offset, bool IsCode);

} // namespace texmigrate

#endif
