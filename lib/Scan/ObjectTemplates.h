// Which templates an object's type may reach, and under which parameter's name.

#ifndef TEXMIGRATE_SCAN_OBJECTTEMPLATES_H
#define TEXMIGRATE_SCAN_OBJECTTEMPLATES_H

#include "Syntax/UnitView.h"

namespace texmigrate {

/// The template parameters of the statement that starts at `Head`. A method's
/// definition may have its class's before its own.
SmallVector<TokenRange, 4> templateParametersAt(const Lexed &Code,
                                                TokenId Head);

/// Their names, with 0 for each that is no plain type.
SmallVector<TokenId> typeParametersAt(const Lexed &Code, TokenId Head);

/// What follows `Name` in angle brackets. Empty if an #if, a macro or a pack
/// may shift the positions.
SmallVector<TokenRange, 4> templateArgumentsOf(const UnitView &Unit,
                                               Place Name);

/// The parameters that may stand for the argument at `Index`, or for a part of
/// it, in the template that is named at `Name` and has `Body`. Nothing if one
/// of them is no plain type.
std::optional<SmallVector<TokenId>> parametersTaking(const UnitView &Unit,
                                                     Place Name,
                                                     const Scope &Body,
                                                     size_t Index);

/// Whether the name is a template template parameter.
bool isGivenTemplate(const Lexed &Code, TokenId Name);

/// The name itself, or for a template template parameter the classes that may
/// be given for it. Nothing unless all of those are in sight.
std::optional<std::set<StringRef>> templatesMeantBy(const UnitView &Unit,
                                                    Place Name);

/// Whether the unit spells out each use of a name: no macro stands for it or
/// pastes it, and it is in no header that another unit includes.
bool isNamedOnlyInSight(const UnitView &Unit, StringRef Name);

/// Whether a source file outside the unit has the name.
bool isNamedElsewhere(const UnitView &Unit, StringRef Name);

} // namespace texmigrate

#endif
