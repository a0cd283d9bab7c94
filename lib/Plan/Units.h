// Translation units as the planner sees them: raw tokens, joined with Clang's
// facts.
//
// A unit is first parsed as it stands. When a token that Clang skipped turns
// out to matter, the planner wishes for it, and the engine parses the unit
// again with that token's branch forced on. The facts of all parses are kept
// together.

#ifndef TEXMIGRATE_PLAN_UNITS_H
#define TEXMIGRATE_PLAN_UNITS_H

#include "Parse/Facts.h"
#include "Plan/Operands.h"
#include "Syntax/UnitView.h"

namespace texmigrate {

/// How one parse differs from the unit as it stands.
struct Configuration {
  /// The arm to take, by the file and first arm of each conditional that is
  /// forced.
  std::map<std::pair<FileId, unsigned>, unsigned> Arms;
  std::set<FileId> WithBodies; ///< In other files, function bodies are skipped.

  bool operator==(const Configuration &) const = default;
};

struct Parse {
  Configuration Setup;
  UnitFacts Facts;
};

/// A request for a parse of `Main` that sees `At`; with no place, for any
/// parse.
struct Wish {
  FileId Main;
  Place At = {};

  auto operator<=>(const Wish &) const = default;
};

/// A header's functions are the same in most units that include it, so each is
/// stored once, without its order.
using SharedFunctions = std::set<FunctionFact>;

class Unit {
public:
  Unit(const UnitView &View, SharedFunctions &Shared)
      : View(View), All(View.All), Shared(Shared) {}

  const UnitView &View;
  std::deque<Parse> Parses; ///< Their functions are found by the calls below.
  std::set<Place> Tried;    ///< The wishes that were granted.

  struct Function {
    const FunctionFact *Fact;
    const UnitFacts *Facts;
    unsigned ParseIndex = 0, Order = 0;
    const FunctionFact *operator->() const { return Fact; }
  };
  struct Meaning {
    const NameFact *Fact;
    StringRef Family;
    const NameFact *operator->() const { return Fact; }
  };

  void add(Parse Done);

  /// The sorted facts of one kind about a token, from all parses.
  template <typename Fact>
  SmallVector<const Fact *, 1> factsAt(std::vector<Fact> UnitFacts::*Kind,
                                       Place At) const {
    SmallVector<const Fact *, 1> Result;
    for (const Parse &Next : Parses)
      llvm::append_range(Result,
                         llvm::make_pointer_range(slice(Next.Facts.*Kind, At)));
    return Result;
  }

  SmallVector<Meaning, 1> meaningsOf(Place Name) const;
  ArrayRef<const TextureFact *> texturesNamed(StringRef Name) const;
  ArrayRef<Function> functionsNamed(StringRef Name) const;
  SmallVector<Function, 1> functionsDeclaredAt(Place Name) const;

  /// The innermost functions around a token in plain code, in any branch of
  /// their bodies. There are several if a macro made them, or their file is
  /// included twice.
  SmallVector<Function, 1> functionsAround(Place At, unsigned Depth = 0) const;

  /// Whether the tokens alone show that `At` is in device code whose name a
  /// macro makes.
  bool isInMacroNamedCode(Place At, unsigned Depth = 0) const;

  /// In any branch.
  ArrayRef<const Include *> missingHeaders() const;
  /// Whether a parse has reached the include.
  bool hasAskedFor(const Include &Missing) const;

  /// Of the operator whose keyword is at `Keyword`, kept for other textures.
  const Operands &operandsAt(Place Keyword) const;

  Spot spot(Place At) const { return {At.File, All.offset(At)}; }
  Place place(Spot At) const {
    return At ? Place{At.File, All[At.File].tokenAt(At.Offset)} : Place();
  }

private:
  template <typename Fact>
  ArrayRef<Fact> slice(const std::vector<Fact> &Sorted, Place At) const {
    const Spot Here = spot(At);
    const auto First = llvm::partition_point(
        Sorted, [&](const Fact &F) { return F.At < Here; });
    return ArrayRef(Sorted)
        .drop_front(First - Sorted.begin())
        .take_while([&](const Fact &F) { return F.At == Here; });
  }

  const Sources &All;
  SharedFunctions &Shared;
  llvm::StringMap<SmallVector<const TextureFact *, 1>> Textures;
  std::vector<Function> ByName;
  std::vector<unsigned> ByNameSpot; ///< Indexes into `ByName`.
  /// By where the body starts. `Reach` is the furthest end so far in that file.
  struct Body {
    Function Of;
    unsigned Reach;
  };
  std::vector<Body> Bodies;
  mutable std::optional<std::vector<const Include *>> Missing;
  mutable std::map<Place, Operands> KnownOperands;
};

class Units {
public:
  explicit Units(const Sources &All) : All(All) {}

  /// One that was never parsed has no facts.
  const Unit &operator[](FileId Main) const { return get(Main); }
  Unit &operator[](FileId Main) { return get(Main); }

  std::vector<const Unit *> parsed() const;

  /// The unit in which to look at a file when any one will do.
  const Unit &oneFor(FileId File) const;

  /// Whether token pasting in some CUDA unit of the tree could make the name.
  bool mayPaste(StringRef Name) const;

private:
  Unit &get(FileId Main) const {
    return Known.try_emplace(Main, All.unit(Main), Shared).first->second;
  }

  const Sources &All;
  mutable SharedFunctions Shared;
  mutable std::map<FileId, Unit> Known;
  /// The CUDA units that paste, and all their files.
  mutable std::optional<std::vector<FileId>> Pasting;
  mutable std::vector<FileId> PastingFiles;
};

} // namespace texmigrate

#endif
