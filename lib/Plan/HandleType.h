// How a texture's handle is spelled in a parameter list.

#ifndef TEXMIGRATE_PLAN_HANDLETYPE_H
#define TEXMIGRATE_PLAN_HANDLETYPE_H

#include "Plan/Threading.h"
#include "Scan/TexelTypes.h"

namespace texmigrate {

HandleType handleTypeOf(const Sources &All, const Survey &Found,
                        const Cluster &Of);

/// Where the type may be spelled again.
struct TypeSites {
  std::set<FileId> Files;
  bool HasMethod = false;
};

/// Whether the names in the type mean at all `Sites` what they do where the
/// texture is declared. A local typedef, a template's parameter or a redefined
/// macro would make a fetch read another type, and still compile.
bool keepsMeaning(const Sources &All, const Cluster &Of, const HandleType &Type,
                  const TypeSites &Sites);

/// The type that a fetch must spell to read from a plain handle; nothing if it
/// cannot. Empty if the call is right as it stands.
std::optional<std::string> plainFetchType(const Lexed &Code, TokenId Callee,
                                          const HandleType &Type);

} // namespace texmigrate

#endif
