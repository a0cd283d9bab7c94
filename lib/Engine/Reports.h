// A plan in words: a line for each texture, diagnostics, and advice.

#ifndef TEXMIGRATE_ENGINE_REPORTS_H
#define TEXMIGRATE_ENGINE_REPORTS_H

#include "Engine/Textures.h"

namespace texmigrate {

void reportPlan(const PlanInputs &Given, const Selection &Chosen,
                const Plan &Decided, TextureConversion &Result);

} // namespace texmigrate

#endif
