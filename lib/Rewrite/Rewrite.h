// From a plan to edits. Each file here handles one kind of code.

#ifndef TEXMIGRATE_REWRITE_REWRITE_H
#define TEXMIGRATE_REWRITE_REWRITE_H

#include "Plan/Plan.h"
#include "Rewrite/Includes.h"

namespace texmigrate {

struct Rewrite {
  Sources &All;
  const Survey &Found;
  const Grouping &Grouped;
  const Plan &Decided;
  const Config &Settings;
  Editor &Edits;

  ShimNeeds Needs = {};
};

/// Adds the plan's edits to `Job.Edits`.
void rewriteTextures(Rewrite &Job);

void rewriteDeclarations(Rewrite &Job);
void rewriteStaticMember(Rewrite &Job, unsigned Texture,
                         const Declaration &Declared);
void rewritePlainBinding(Rewrite &Job, unsigned Texture);
void rewriteSignatures(Rewrite &Job);

/// The type as it reads after the conversion.
std::string convertedType(const Lexed &Code, const TypeUse &Type);

/// `__device__ __constant__ ` or `__device__ `.
StringRef deviceSpecifiers(const Config &Settings);

} // namespace texmigrate

#endif
