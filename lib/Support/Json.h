#ifndef TEXMIGRATE_SUPPORT_JSON_H
#define TEXMIGRATE_SUPPORT_JSON_H

#include "Support/LLVM.h"
#include "Support/Limits.h"
#include "llvm/Support/JSON.h"

namespace texmigrate {

/// LLVM's JSON and YAML parsers recurse without a bound, so their input is
/// measured first.
inline Error checkNesting(StringRef Text) {
  unsigned Depth = 0;
  bool InString = false;
  for (size_t I = 0; I < Text.size(); ++I) {
    const char C = Text[I];
    if (InString && C == '\\')
      ++I;
    else if (C == '"' || C == '\n')
      InString = C == '"' && !InString;
    else if (!InString && (C == ']' || C == '}'))
      Depth -= Depth > 0;
    else if (!InString && (C == '[' || C == '{') && ++Depth > limits::Nesting)
      return makeError("nested deeper than the limit of " +
                       Twine(limits::Nesting));
  }
  return Error::success();
}

inline Expected<llvm::json::Value> parseJson(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  if (Error Failure = checkNesting(Text))
    return Failure;
  return llvm::json::parse(Text);
}

/// Source text and file names need not be UTF-8, but JSON must.
inline std::string asUtf8(StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

} // namespace texmigrate

#endif
