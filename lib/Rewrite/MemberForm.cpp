// The texture dies with the object that holds it, and has to free what it made.

#include "Rewrite/Emitter.h"

namespace texmigrate {

void emit(Emitter &Out, const Cluster &Of, const MemberForm &) {
  for (const Declaration *Next : Of.Declarations)
    Out.Declarations.push_back(
        {Next, Respelling::Keep, "", "", /*IsOwned=*/true});
}

} // namespace texmigrate
