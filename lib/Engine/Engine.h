// The pipeline, as the command line and the language server call it:
// files, survey, parse, plan, edits. Nothing here writes or prints.

#ifndef TEXMIGRATE_ENGINE_ENGINE_H
#define TEXMIGRATE_ENGINE_ENGINE_H

#include "Engine/Textures.h"
#include "Fixups/Blockers.h"

namespace texmigrate {

/// A blocker as a summary shows it.
struct BlockerReport {
  Blocker Found;
  std::string File;
  unsigned Line;
  bool IsInBuildFile;
};

struct Conversion {
  std::vector<FileChange> Changes; ///< By path, the shim's files included.
  std::vector<TextureReport> Textures;
  std::vector<Diagnostic> Diagnostics; ///< Placed in the text as it was before.
  std::vector<BlockerReport> Blockers;
  bool FixesBlockers = false;
  std::vector<std::string> Advice, Warnings;
  std::vector<std::string> ShimFolders;
  std::string Dump; ///< Every decision as text, if that was asked for.
  std::function<bool(const Diagnostic &)> PutsOff; ///< As in a Step.
  std::set<std::string> Mixed; ///< As in a TextureConversion.

  bool isPartOfShim(const FileChange &Change) const;
};

enum class BlockerHandling { Ignore, Count, Fix };

struct ConvertOptions : PlanOptions {
  BlockerHandling Blockers = BlockerHandling::Ignore;
};

class ShimPlaces;

/// A project as it was when it was read.
class Workspace {
public:
  static Expected<std::unique_ptr<Workspace>> open(Project Input);

  const Project &project() const { return Input; }
  Sources &sources() { return *All; }
  const Survey &survey() const { return Found; }
  TextureConverter &textures();

  bool hasSourceFiles() const;

  /// What `check` reports.
  Expected<std::vector<Diagnostic>> findings();

  /// What `check --blockers` adds.
  std::vector<Diagnostic> blockerFindings();

  /// Can be called again with other options; what was parsed is kept.
  Expected<Conversion> convert(const ConvertOptions &Options);

  /// The same without textures that are converted already, and without layout.
  Expected<Conversion> convertReferences(const ConvertOptions &Options);

  /// That again without kernels in strings and their hosts. `AddIncludes` is
  /// called once the plan stands.
  Expected<Conversion> convertFiles(
      const ConvertOptions &Options,
      function_ref<void(TextureConversion &, ShimPlaces &)> AddIncludes);

  /// Scans the converted text, and adds whatever is left in it to `Done`. This
  /// is what backs the claim that a conversion is complete. It uses the
  /// workspace up.
  static Error addLeftovers(std::unique_ptr<Workspace> Used, Conversion &Done);

private:
  explicit Workspace(Project Input) : Input(std::move(Input)) {}

  static Error applyInMemory(std::unique_ptr<Workspace> &Used,
                             ArrayRef<FileChange> Changes);

  Project Input;
  std::unique_ptr<Tree> Files;
  std::unique_ptr<Sources> All;
  Survey Found;
  std::optional<TextureConverter> Textures;
};

/// An error at the blocker's place, with its advice.
Diagnostic diagnoseBlocker(const Sources &All, const Blocker &Found);

/// Moves diagnostics from the text before `Changes` to the text after them, or
/// back.
void moveDiagnostics(std::vector<Diagnostic> &Diagnostics,
                     ArrayRef<FileChange> Changes, bool Forward);

} // namespace texmigrate

#endif
