// The emitters of output without the shim, one for each way to keep an object.

#ifndef TEXMIGRATE_REWRITE_PLAINFORM_H
#define TEXMIGRATE_REWRITE_PLAINFORM_H

#include "Rewrite/Emitter.h"

namespace texmigrate {

void emitBinding(Emitter &Out, const Cluster &Of, const PlainForm &Form,
                 const BlockBinding &Binding);
void emitBinding(Emitter &Out, const Cluster &Of, const PlainForm &Form,
                 const HelperBinding &Binding);

/// Destroys the objects, with one wait for those that end together.
void emitReleases(
    Emitter &Out,
    ArrayRef<std::pair<const Cluster *, const PlainForm *>> Blocks);

} // namespace texmigrate

#endif
