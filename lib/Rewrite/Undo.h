// The way back from converted code to references, so that one planner serves
// for both.

#ifndef TEXMIGRATE_REWRITE_UNDO_H
#define TEXMIGRATE_REWRITE_UNDO_H

#include "Scan/Handles.h"
#include "Syntax/Editor.h"

namespace texmigrate {

/// A converted texture that is to be planned again.
struct Reopened {
  const Texture *Of;
  HandleFlow Flow;
  bool StaysGlobal = false;  ///< Then its updates stay too.
  bool IsRedeclared = false; ///< Then any type that a fetch names is outdated.
  bool HasExtern = false;    ///< In another unit, so it cannot stay static.
};

/// False for the copies that TEXSHIM_SHARE ties together, since they no longer
/// tell which unit had the definition.
bool canUndoForm(const Sources &All, const Survey &Found, const Texture &Of);

/// Takes out all that gives the textures their forms: handles, the types of
/// fetches, storage, registrations and updates.
void undoForms(Editor &Edits, const Survey &Found, ArrayRef<Reopened> Textures);

/// Gives the types and functions of the shim or helper their old names in the
/// code that may handle the textures, except where they serve another texture
/// by name.
void undoNames(Editor &Edits, const Survey &Found, ArrayRef<Reopened> Textures);

} // namespace texmigrate

#endif
