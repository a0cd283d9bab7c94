// How a texture's name is used, as far as the tokens around it tell.

#ifndef TEXMIGRATE_SCAN_USES_H
#define TEXMIGRATE_SCAN_USES_H

#include "Scan/Survey.h"
#include "Syntax/PasteShapes.h"

namespace texmigrate {

struct Use {
  enum Kind {
    Fetch,
    Call,   ///< The texture argument of a bind or query.
    Field,  ///< `name.filterMode`
    Escape, ///< Anything else, a mere namesake included.
  } Is;
  TokenId Callee = 0; ///< Of a fetch or call.
  TokenId Member = 0; ///< The field's name.
};

Use classifyUse(const Lexed &Code, TokenId Name);

/// The argument of a fetch or call that is the texture.
TokenRange operandOf(const Lexed &Code, TokenId Callee, const Api &Name);

/// The sorted files that can see one of the texture's declarations.
std::vector<FileId> filesSeeing(const Sources &All, const Survey &Found,
                                const Texture &Of);

/// The tokens in `Within` that may name the texture, without its declarations.
std::vector<Place> mentionsOf(const Sources &All, const Survey &Found,
                              const Texture &Of, ArrayRef<FileId> Within);

/// The whole statement, if `Name` is that of a static member which is being
/// defined.
TokenRange memberDefinitionAt(const Lexed &Code, TokenId Name);

bool isInDeviceCode(const Lexed &Code, TokenId T);

/// False if the only sites are `struct textureReference *`, which declares its
/// own incomplete type and compiles with any CUDA.
bool isInUse(const Sources &All, const Survey &Found);

struct Usage {
  bool Bound = false, Read = false; ///< Or may be, by code that it escapes to.
};

/// With `Guess`, the result comes sooner but is only good for advice.
Usage usageOf(const Sources &All, const Survey &Found, const Texture &Of,
              PasteShapes *Guess = nullptr);

} // namespace texmigrate

#endif
