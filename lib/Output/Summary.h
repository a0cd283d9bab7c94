#ifndef TEXMIGRATE_OUTPUT_SUMMARY_H
#define TEXMIGRATE_OUTPUT_SUMMARY_H

#include "Engine/Engine.h"

namespace texmigrate {

/// Such as "3 files".
std::string countOf(size_t Count, StringRef Noun);

/// The texture's form, and for any but the parameter form the reason.
std::string describeForm(const TextureReport &Of);

void printSummary(raw_ostream &OS, const Conversion &Done);

} // namespace texmigrate

#endif
