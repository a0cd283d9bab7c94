// The stages that convert textures, and the two loops around them: the planner
// wishes for more parses until it has no doubt that one could settle, and a
// plan whose edits fail their check is made again without what caused that.

#ifndef TEXMIGRATE_ENGINE_TEXTURES_H
#define TEXMIGRATE_ENGINE_TEXTURES_H

#include "Rewrite/Rewrite.h"
#include "Validate/Validate.h"

namespace texmigrate {

struct PlanOptions {
  Config Settings;
  /// Limits the plan to the groups that have a site or a mention for which this
  /// is true.
  std::function<bool(Place)> Selects;
  Progress Report;
  bool Dump = false;
  /// Rules to switch off, which lets tests see that the check catches what they
  /// would have.
  std::set<Why> Waived = {};
  /// If not empty, the names of the textures to convert.
  std::vector<std::string> Only = {};
  /// False skips the second parse. The result then only tells what a conversion
  /// would be like, and must not be applied.
  bool Checks = true;
  /// The names of the textures whose fetches should stay as they are, and of
  /// those whose types a macro could not spell in a list.
  std::set<std::string> Typed = {}, TypedByName = {};
};

enum class Form { Parameter, Global, Member, Refused };

struct TextureReport {
  std::string Name, Where;
  Form Takes;
  std::string Reason; ///< Why it is a global.
  bool WithoutShim;
  std::optional<Why> Cause; ///< Why it is a global, or left.
  /// The name in the cause's text and its place, if it has them.
  std::string Subject = {}, CausePath = {};
  unsigned CauseOffset = 0;
};

struct TextureConversion : Rewritten {
  IncludeContext Surroundings;
  std::vector<TextureReport> Textures = {};
  std::vector<Diagnostic> Diagnostics = {};
  std::vector<Why> Refusals =
      {}; ///< The reasons behind those diagnostics that leave code.
  std::vector<std::string> Advice = {};
  std::string Dump = {}; ///< Every decision as text, if that was asked for.
  std::function<bool(const Diagnostic &)> PutsOff = {}; ///< As in a Step.
  /// The textures of earlier runs whose plain handle is now beside a typed one.
  std::set<std::string> Mixed = {};

  void addIncludes(ShimSpelling Spell) {
    addShimIncludes(Edits, Needs, Surroundings, Spell);
  }
};

class TextureConverter {
public:
  TextureConverter(Sources &All, const Survey &Found)
      : All(All), Found(Found), Grouped(groupSites(All, Found)), Parsed(All) {}

  /// The tokens that may name one of the survey's textures.
  ArrayRef<Place> mentionsOf(unsigned Texture) const {
    return Grouped.Uses[Texture].Mentions;
  }

  /// Can be called again with other options; what was parsed is kept.
  TextureConversion convert(const PlanOptions &Options);

  /// Parses the units that `Changes` touch, before and after them.
  std::vector<Failure> check(const PlanOptions &Options,
                             ArrayRef<FileChange> Changes);

  /// Calls `Ask` for each of `Count` questions, and again after the parses that
  /// its verdict wishes for. So the last answer to each is the one that counts.
  void inquire(unsigned Count,
               function_ref<void(const PlanInputs &, unsigned, Verdict &)> Ask);

private:
  void grant(std::vector<Wish> Wishes, const Progress &Report);
  /// Calls `Decide` for each of `Pending`, and again after its wishes are
  /// granted, until it has none.
  void settle(std::vector<unsigned> Pending, const Progress &Report,
              function_ref<std::vector<Wish>(unsigned, bool MayWish)> Decide);
  std::set<Update> updateConverted(const PlanInputs &Given,
                                   const Progress &Report,
                                   std::vector<Diagnostic> &Problems);
  std::vector<Failure> check(const PlanInputs &Given, const Rewritten &Draft,
                             const Progress &Report);

  Sources &All;
  const Survey &Found;
  const Grouping Grouped;
  Units Parsed;
};

} // namespace texmigrate

#endif
