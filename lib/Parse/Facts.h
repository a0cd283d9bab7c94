// What Clang can tell about a translation unit, as values that outlive its AST.
//
// The facts explain raw tokens: this one declares a kernel, that one names a
// local variable. They are never assumed to be complete. A token without a fact
// is in doubt, and the planner treats it so.

#ifndef TEXMIGRATE_PARSE_FACTS_H
#define TEXMIGRATE_PARSE_FACTS_H

#include "Project/Tree.h"
#include "llvm/ADT/StringSet.h"
#include <set>

namespace texmigrate {

struct Spot {
  FileId File = ~0U; ///< None, for a token that pasting made.
  unsigned Offset = 0;

  auto operator<=>(const Spot &) const = default;
};

enum class Side { Host, Device, Both, Kernel };

/// One declaration of a function, or a lambda.
struct FunctionFact {
  std::string Name;
  /// The qualified name without template arguments, which overloads and
  /// specializations share.
  std::string Family;
  std::string Namespace;
  Spot NameAt;
  Spot Body; ///< None, if there is no body or it was skipped.
  unsigned BodyEnd = 0;
  unsigned Order = 0; ///< In the unit, among functions and variables.
  Side Runs = Side::Host;
  StringRef Frozen; ///< Why its signature cannot change, such as "is virtual".
  bool HasOpenEnd = false; ///< Default arguments, a pack or an ellipsis.
  unsigned Parameters = 0;
  bool IsMethod = false, IsInternal = false;
  std::vector<std::string> Locals; ///< Parameters too.
};

/// A token that refers to something, or declares something other than a
/// function.
struct NameFact {
  Spot At;
  enum Kind { Texture, Function, Other } Is;
  std::string Family; ///< Of a function.

  auto operator<=>(const NameFact &) const = default;
};

struct TextureFact {
  std::string Name, Namespace;
  Spot NameAt;
  unsigned Order;
  /// Headers that are included later but were not found.
  std::vector<std::string> MissingAfter = {};
};

struct UnitFacts {
  std::vector<FunctionFact> Functions;
  std::vector<NameFact> Names; ///< Sorted.
  std::vector<TextureFact> Textures;
  std::vector<std::string> MissingHeaders;
  /// In device code, what may be a macro from a missing header of the project,
  /// and that header.
  std::string UnknownMacro, UnknownMacroHeader;
  std::string Failure; ///< If set, there are no other facts.
};

struct ParseRequest {
  struct File {
    FileId Id;
    StringRef Path, Text;
    bool WithBodies;
    std::string Forced; ///< If not empty, replaces `Text`.
  };
  std::vector<File> Files; ///< The unit first. Clang sees no others.
  std::vector<std::pair<std::string, size_t>>
      Includes;            ///< A name as spelled, and an index into `Files`.
  std::set<Spot> Textures; ///< Their names. Clang alone would miss one whose
                           ///< texel type is unknown.
  llvm::StringSet<> Libraries; ///< Names in angle brackets. If one is missing,
                               ///< it still knows nothing of the project.
  Flags Options;
};

/// Thread-safe. Survives errors, crashes and endless input.
UnitFacts parseUnit(const ParseRequest &Request);

} // namespace texmigrate

#endif
