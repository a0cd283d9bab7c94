// Uses of a texture's fields. In the shim a field is a stand-in that forwards
// reads and writes, so it has no bytes to copy and no address to write to.

#ifndef TEXMIGRATE_PLAN_FIELDS_H
#define TEXMIGRATE_PLAN_FIELDS_H

#include "Plan/Groups.h"

namespace texmigrate {

/// Such as `image.addressMode[0]` or `reference->channelDesc.x`.
struct FieldUse {
  FileId File;
  TokenRange Whole;
  TokenId Field;
};

/// Through the group's textures, and through pointers and references to them.
std::vector<FieldUse> findFieldUses(Sources &All, const Survey &Found,
                                    const Grouping &Grouped, const Group &Of);

/// Whether the field would be copied or measured, as by `auto`, printf or
/// sizeof.
bool isCopied(const Lexed &Code, const FieldUse &Use);

/// Whether the code may reach the field by an address.
bool isAliased(Sources &All, const FieldUse &Use);

} // namespace texmigrate

#endif
