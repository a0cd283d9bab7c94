// The language server: the protocol, around the features in Features.h.

#ifndef TEXMIGRATE_SERVER_SERVER_H
#define TEXMIGRATE_SERVER_SERVER_H

#include "Support/LLVM.h"
#include <cstdio>

namespace texmigrate {

/// Serves until the client says `exit` or goes away, and returns whether it
/// said `shutdown` first. In a `Transcript`, messages are separated by lines of
/// `// -----`, and replies are indented.
bool serve(std::FILE *In, raw_ostream &Out, bool Transcript);

} // namespace texmigrate

#endif
