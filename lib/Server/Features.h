// What the editor is offered, apart from the protocol.

#ifndef TEXMIGRATE_SERVER_FEATURES_H
#define TEXMIGRATE_SERVER_FEATURES_H

#include "Engine/Engine.h"
#include "Server/Folders.h"
#include "llvm/Support/Chrono.h"

namespace texmigrate {

using UnsavedFiles = std::map<std::string, std::string, std::less<>>;

struct Diagnosis {
  std::vector<Diagnostic> Findings;
  std::vector<std::string> Read; ///< The files that they depend on.
};

/// Reads only the file and what it includes, so that it can run on every key.
Diagnosis diagnoseFile(StringRef Path, UnsavedFiles Unsaved);

struct Action {
  std::string Title;
  bool IsPreferred = false;
  /// Called only when the edit is wanted, because converting a workspace can
  /// take seconds.
  std::function<Expected<std::vector<FileChange>>()> Changes;
  bool IsSlow = false; ///< `Changes` has yet to do its work.
};

/// For the lines from `Begin` to `End`. The actions refer to `Work`. With
/// `ForTitles` they come much sooner, but their changes must not be applied.
std::vector<Action> actionsAt(Workspace &Work, StringRef Path, size_t Begin,
                              size_t End, bool ForTitles = false);

struct Hover {
  std::string Text;
  size_t Begin, End;
};

std::optional<Hover> hoverAt(Workspace &Work, StringRef Path, size_t Offset);

/// Keeps a workspace, with its parses, until a buffer or a file changes.
class WorkspaceCache {
public:
  Expected<Workspace &> get(const Reach &Wanted, UnsavedFiles Unsaved);

private:
  bool hasChangedOnDisk() const;

  std::unique_ptr<Workspace> Kept;
  Reach Covered;
  llvm::sys::TimePoint<> Started;
};

} // namespace texmigrate

#endif
