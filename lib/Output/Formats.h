// Diagnostics for people and for CI systems. Paths and source text come from
// the tree, and stay data in every format.

#ifndef TEXMIGRATE_OUTPUT_FORMATS_H
#define TEXMIGRATE_OUTPUT_FORMATS_H

#include "Support/Diagnostic.h"

namespace texmigrate {

enum class Format { Text, Json, Sarif, GitHub, GitLab };

/// Paths are given from `Directory`. Text is coloured if `OS` has colours
/// enabled.
void printDiagnostics(raw_ostream &OS, ArrayRef<Diagnostic> Diagnostics,
                      Format As, StringRef Directory);

void printSarif(raw_ostream &OS, ArrayRef<Diagnostic> Diagnostics,
                StringRef Directory);

/// With control characters and bytes that are not UTF-8 spelled out, so that a
/// terminal only shows it.
std::string printable(StringRef Text);

/// As printed: from `Directory` if it is within that, and absolute otherwise.
std::string displayPath(StringRef Path, StringRef Directory);

/// The UTF-16 code units in `Text`, where a byte that is not UTF-8 counts as
/// one.
unsigned utf16Length(StringRef Text);

/// For each diagnostic, an id that stays the same when its line moves.
std::vector<std::string> fingerprints(ArrayRef<Diagnostic> Diagnostics,
                                      StringRef Directory);

/// The source line without its white space.
std::string condensedLine(const Diagnostic &Of);

} // namespace texmigrate

#endif
