// The parts of LLVM that are used everywhere, and helpers for its errors.

#ifndef TEXMIGRATE_SUPPORT_LLVM_H
#define TEXMIGRATE_SUPPORT_LLVM_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace texmigrate {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::function_ref;
using llvm::raw_ostream;
using llvm::SmallVector;
using llvm::StringRef;
using llvm::Twine;

inline Error makeError(const Twine &Message) {
  return llvm::createStringError(Message);
}

inline Error fileError(const Twine &Action, const Twine &Path,
                       std::error_code Cause) {
  return makeError("cannot " + Action + " '" + Path + "': " + Cause.message());
}

inline bool isOneOf(StringRef Word, std::initializer_list<StringRef> Words) {
  return llvm::is_contained(Words, Word);
}

/// Sorts `Values` and drops repeats.
template <typename Container> void sortUnique(Container &Values) {
  llvm::sort(Values);
  Values.erase(llvm::unique(Values), Values.end());
}

} // namespace texmigrate

#endif
