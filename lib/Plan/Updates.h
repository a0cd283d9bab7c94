// Where `texshim::update` goes after a write to a texture's field, and when it
// can be left out.

#ifndef TEXMIGRATE_PLAN_UPDATES_H
#define TEXMIGRATE_PLAN_UPDATES_H

#include "Syntax/Sources.h"

namespace texmigrate {

struct Update {
  Place Statement; ///< Its first token.
  TokenId Last;    ///< Its last, without the semicolon if it joins by a comma.
  enum Position {
    OwnStatement,
    AfterComma,   ///< Where a second statement would need braces.
    BeforeLaunch, ///< The tokens are then those of the launch.
  } Goes;
  std::string Object;

  auto operator<=>(const Update &) const = default;
};

/// The expression that ends at `Last`: names, members, subscripts and calls.
TokenRange operandEndingAt(const Lexed &Code, TokenId Last);

/// Its text, without what only turns a reference into a pointer or back.
std::string objectIn(const Lexed &Code, TokenRange R);

/// Whether a bind, an update or another write of the object comes before any
/// kernel can run. That other write is then published in its turn.
bool isPublishedInTime(const Sources &All, FileId File, TokenRange Write,
                       StringRef Object);

/// Nothing if a kernel could run between the write and any place for it.
std::optional<Update> placeUpdate(const Sources &All, FileId File,
                                  TokenRange Write, StringRef Object);

/// `Close` ends the launch's arguments.
Update updateBeforeLaunch(const Sources &All, Place Kernel, TokenId Close,
                          StringRef Object);
/// If converted code names `Object` in such an update, the kernel's name.
TokenId launchAfterUpdate(const Lexed &Code, TokenId Object);

} // namespace texmigrate

#endif
