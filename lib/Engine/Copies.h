// Converts and checks textures whose functions a fragment defines: a file that
// is included several times, with macros that give other names each time.
//
// Each inclusion gets a copy in memory, the one pipeline runs on that tree, and
// the edits on which all copies agree are made in the fragment. If that gives
// no parameter, the tree is planned as it stands.

#ifndef TEXMIGRATE_ENGINE_COPIES_H
#define TEXMIGRATE_ENGINE_COPIES_H

#include "Engine/Unfold.h"

namespace texmigrate {

Expected<Conversion> convertWithCopies(Workspace &Work,
                                       const ConvertOptions &Options,
                                       Converter Convert);

/// As addLaterFindings, on the copies where there is a fragment.
Error addLaterFindingsWithCopies(Workspace &Work,
                                 std::vector<Diagnostic> &Findings);

} // namespace texmigrate

#endif
