// The classes of which some code may have objects, as far as raw tokens tell.
//
// No name shows which operator or conversion an expression runs, but it belongs
// to the class of an operand. Those classes are found by going from each name
// to its declarations, and from a template to its uses.

#ifndef TEXMIGRATE_PLAN_CLASSESINPLAY_H
#define TEXMIGRATE_PLAN_CLASSESINPLAY_H

#include "Plan/Operands.h"
#include <set>

namespace texmigrate {

class ClassesInPlay {
public:
  explicit ClassesInPlay(const Sources &All) : All(All) {}

  /// Code in the unit `Main` where a search starts. The users of the templates
  /// around it choose types too.
  void addStart(FileId Main, FileId File, TokenRange Tokens);
  /// Code that is reached from there, and so gets its types from there.
  void addReached(FileId Main, FileId File, TokenRange Tokens);

  /// What the operator whose keyword is at `Keyword` returns.
  void addResultOf(FileId Main, Place Keyword, bool HasKnownOperands);

  /// Null if the tokens do not tell, so that any class may be.
  const std::set<StringRef> *classes();

  /// Whether the code may mean this typedef, and not only a namesake.
  bool mayUseAlias(Place Name);
  bool mayHave(FileId Main, const Operands &Needed);

private:
  struct Stretch {
    /// Of a declaration, only the type counts: no parameter and no body.
    enum Kind { Start, Reached, Declaration } Is;
    FileId Main, File;
    TokenId First, Last;

    auto operator<=>(const Stretch &) const = default;
  };

  void add(Stretch::Kind Is, FileId Main, FileId File, TokenRange Tokens);
  void read(const Stretch &Next);
  void addSurroundings(const Stretch &Next);
  void addUsersOf(FileId Main, Place Template);
  bool addLocal(FileId Main, Place Name);
  bool addName(FileId Main, StringRef Name);
  void addArguments(FileId Main, Place Parameter);
  void addPasted(FileId Main, Place First);

  const Sources &All;
  bool IsAny = false;
  std::set<StringRef> Classes;
  std::set<Place> Aliases;
  std::set<std::pair<FileId, StringRef>> Templates;
  /// Whether a declaration was found, by unit and by function.
  std::map<std::pair<FileId, std::string>, bool> Names;
  std::map<std::pair<Place, StringRef>, bool> Locals;
  std::set<Stretch> Added;
  std::vector<Stretch> Pending;
};

} // namespace texmigrate

#endif
