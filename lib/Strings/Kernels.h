// The strings that are a whole kernel, for PyCUDA or NVRTC to compile, and
// those that declare the textures of a kernel which a PyCUDA script joins.
//
// Each is converted as a file that exists only in memory. Other pieces, and
// whole programs that a generator prints, are not among them: where their text
// ends up is not known.

#ifndef TEXMIGRATE_STRINGS_KERNELS_H
#define TEXMIGRATE_STRINGS_KERNELS_H

#include "Scan/Survey.h"
#include "Strings/StringValue.h"

namespace texmigrate {

struct StringKernel {
  FileId Host;
  std::string Path; ///< Made up, beside the host.
  StringValue Value;
  std::vector<unsigned> Declarations; ///< Offsets in the host.
};

/// `Notes` says why some strings are passed over.
std::vector<StringKernel> findKernels(Sources &All, const Survey &Found,
                                      std::vector<Diagnostic> &Notes);

Diagnostic noteLeftKernel(const Sources &All, FileId Host, unsigned Offset,
                          Error Because);

/// The calls of nvrtcCreateProgram that can be edited.
std::vector<Place> findNvrtcCalls(const Sources &All);

} // namespace texmigrate

#endif
