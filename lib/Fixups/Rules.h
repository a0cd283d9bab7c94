// The rules, one in each file of the same name. Each adds to its search's
// `Found`. A new rule also needs a line in findBlockers, a test in test/Fixups
// and a row in docs/blockers.md.

#ifndef TEXMIGRATE_FIXUPS_RULES_H
#define TEXMIGRATE_FIXUPS_RULES_H

#include "Fixups/BuildSearch.h"
#include "Fixups/SourceSearch.h"

namespace texmigrate {

void findChangedSignatures(SourceSearch &Search);
void findCubNames(SourceSearch &Search);
void findCudaNamespaces(SourceSearch &Search);
void findDeviceFunctions(SourceSearch &Search);
void findDeviceProperties(SourceSearch &Search);
void findExceptionLists(SourceSearch &Search);
void findFftErrors(SourceSearch &Search);
void findFunctorBases(SourceSearch &Search);
void findKernelTemplates(SourceSearch &Search, const BuildSearch &Builds);
void findLostIncludes(SourceSearch &Search);
void findLostOverloads(SourceSearch &Search);
void findMovedHeaders(SourceSearch &Search);
void findNppCalls(SourceSearch &Search);
void findPinnedAllocators(SourceSearch &Search);
void findRegisterKeywords(SourceSearch &Search);
void findRemovedNames(SourceSearch &Search);
void findRenamedNames(SourceSearch &Search);
void findRunTimeArchitectures(SourceSearch &Search);
void findThrustNames(SourceSearch &Search);
void findWarpFunctions(SourceSearch &Search);

void findArchitecturePatterns(BuildSearch &Search);
void findCcclFolders(BuildSearch &Search);
void findCLinkers(BuildSearch &Search);
void findComposedArchitectures(BuildSearch &Search);
void findNvtxLibraries(BuildSearch &Search);
void findOldArchitectures(BuildSearch &Search);
void findOldStandards(BuildSearch &Search);

} // namespace texmigrate

#endif
