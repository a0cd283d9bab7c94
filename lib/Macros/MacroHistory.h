// Which definition each macro has at each point of a unit, in every build.
//
// The directives are walked in order, through the includes. Where the unit does
// not decide an #if, each arm is walked, and a macro on which the arms disagree
// is uncertain from there on.

#ifndef TEXMIGRATE_MACROS_MACROHISTORY_H
#define TEXMIGRATE_MACROS_MACROHISTORY_H

#include "Syntax/Sources.h"

namespace texmigrate {

class MacroHistory {
public:
  struct State {
    /// A build may define a macro that the unit has not touched.
    enum Kind { Untouched, Undefined, Defined, Uncertain } Is = Untouched;
    Place Name = {};    ///< In the #define.
    unsigned Visit = 0; ///< That which passed the #define.

    bool operator==(const State &) const = default;
  };

  enum class Taken { Never, Maybe, Always };

  /// One pass through a file. The first is that through the unit's own.
  struct Visit {
    FileId File;
    unsigned Parent;
    /// The file's name in the #include. None if it is computed or forced, may
    /// mean another file, or may come to nothing by `#pragma once`.
    Place Spelled;
    std::vector<Taken> Arms = {};       ///< By branch, given its parent's.
    std::vector<unsigned> Moments = {}; ///< By the directive that they follow.

    /// `Code` is that of `File`.
    unsigned momentAt(const Lexed &Code, unsigned Offset) const;
  };

  /// Whether the macro that the file tests counts as undefined while it is
  /// untouched.
  using SwitchTest = function_ref<bool(FileId, StringRef)>;

  /// Nothing if the includes go on and on.
  static std::optional<MacroHistory> of(const Sources &All, FileId Main,
                                        SwitchTest IsSwitch);

  State stateAt(StringRef Macro, unsigned Moment) const;

  std::vector<Visit> Visits;

private:
  class Walk;

  llvm::StringMap<std::vector<std::pair<unsigned, State>>> Changes;
};

/// Whether a flag of one of the file's units defines the macro, as far as the
/// tree shows.
bool flagsMayDefine(const Sources &All, FileId File, StringRef Macro);

} // namespace texmigrate

#endif
