// Translation units as the planner sees them: raw tokens, joined with Clang's
// facts.
//
// A unit is first parsed as it stands. When a token in a branch that Clang
// skipped turns out to matter, the planner wishes for it, and the unit is
// parsed again with that branch forced on. The facts of all parses are kept
// together.

#ifndef TEXMIGRATE_PLAN_UNITS_H
#define TEXMIGRATE_PLAN_UNITS_H

#include "Parse/Facts.h"
#include "Scan/Uses.h"

namespace texmigrate {

using Progress = std::function<void(size_t Done, size_t Total)>;

class Unit {
public:
  Unit(Sources &All, const Survey &Found, FileId Main);

  const FileId Main;
  const ArrayRef<FileId> Files;
  std::deque<UnitFacts> Parses;

  struct Function {
    const FunctionFact *Fact;
    const UnitFacts *Parse;
    const FunctionFact *operator->() const { return Fact; }
  };

  bool contains(FileId File) const { return llvm::binary_search(Files, File); }

  ArrayRef<Function> functionsNamed(StringRef Name) const;
  SmallVector<Function, 1> functionsDeclaredAt(Place Name) const;
  SmallVector<const NameFact *, 1> meaningsOf(Place Name) const;

  /// The innermost functions around a token in plain code, in any branch of
  /// their bodies. There are several if a macro made them, or their file is
  /// included twice.
  SmallVector<Function, 1> functionsAround(Place At, unsigned Depth = 0) const;

  /// Whether the tokens alone show that `At` is in device code whose name a
  /// macro makes.
  bool isInMacroNamedCode(Place At, unsigned Depth = 0) const;

  /// The tokens in plain code through which `At` is compiled: itself, or each
  /// use of its macro.
  std::vector<Place> expansionsOf(Place At) const;

  /// What holds when the token is compiled, for each way in which its file is
  /// included.
  std::vector<Conjunction> conditionsAt(Place At) const;

  const Pastes &pastes();

  /// Asks for a parse that sees `At`.
  void wish(Place At) { Wishes.insert(At); }
  bool wasTried(Place At) const { return Tried.contains(At); }
  bool needsParse() const { return Parses.empty() || !Wishes.empty(); }
  ParseRequest nextRequest();
  void add(UnitFacts Facts);

private:
  Spot spot(Place At) const { return {At.File, All.offset(At)}; }
  ArrayRef<Place> inclusionsOf(FileId File) const;
  using Arms = std::map<std::pair<FileId, unsigned>, unsigned>;
  bool chooseArms(Place At, Arms &Chosen, unsigned Depth) const;

  Sources &All;
  const Survey &Found;
  std::set<Place> Wishes, Tried;
  std::set<FileId> WithBodies;
  const Pastes *Pasted = nullptr;
  llvm::StringMap<SmallVector<Function, 1>> ByName;
  std::multimap<Spot, Function> ByNameSpot;
  /// By where the body starts. `Reach` is the furthest end so far in that file.
  struct Body {
    Function Of;
    unsigned Reach;
  };
  std::vector<Body> Bodies;
  mutable std::map<FileId, std::vector<Place>> Inclusions;
  mutable std::map<FileId, std::vector<Conjunction>> FileConditions;
};

class Units {
public:
  Units(Sources &All, const Survey &Found) : All(All), Found(Found) {}

  Unit &operator[](FileId Main) {
    return Known.try_emplace(Main, All, Found, Main).first->second;
  }

  /// Parses those of `Wanted` that need it.
  void parse(std::vector<FileId> Wanted, const Progress &Report);

  std::vector<std::string> missingHeaders() const;

private:
  Sources &All;
  const Survey &Found;
  std::map<FileId, Unit> Known;
};

} // namespace texmigrate

#endif
