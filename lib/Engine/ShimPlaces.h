// Where the copies of the shim go, and how each file names its copy.
//
// A repository has one copy, which later runs find again. It needs another only
// for code that leaves it alone: a submodule, or a folder of installed headers.
// Without the shim, the helper is placed in the same way, but has no folder of
// its own and goes no higher than its users need.

#ifndef TEXMIGRATE_ENGINE_SHIMPLACES_H
#define TEXMIGRATE_ENGINE_SHIMPLACES_H

#include "Fixups/FileLists.h"
#include "Plan/HelperText.h"
#include "Rewrite/Includes.h"

namespace texmigrate {

struct Conversion;

class ShimPlaces {
public:
  ShimPlaces(const Sources &All, const Config &Settings,
             const ShimNeeds &Needs);

  /// Gives `File` the copy in `Folder`, unless it has one already.
  void prefer(FileId File, std::string Folder) {
    Chosen.try_emplace(File, std::move(Folder));
  }

  /// With its quotes or brackets. It also notes that `File` needs the part.
  std::string spell(FileId File, ShimPart Part);

  /// Adds the shim's files to `Result`, and what a user must know about them.
  Error install(const HelperContents &Helper, Conversion &Result) const;

  /// The lists of files in the build that lack one of the copies.
  std::vector<Blocker> findMissingFromLists();

private:
  struct Copy {
    std::set<ShimPart> Parts; ///< Those that must be there afterwards.
    ShimUse Use;

    void addIncluder(FileId File, StringRef Header);
  };

  bool placesHelper() const { return Settings.Uses == Runtime::None; }
  bool isInstalled() const { return Settings.InstalledShim && !placesHelper(); }
  /// The folder of a copy that is put in `Parent`.
  std::string folderIn(StringRef Parent) const;
  void findCopies();
  void findIncluders();
  void placePublicCopies(const ShimNeeds &Needs);
  void placeHelper(const ShimNeeds &Needs);
  std::string folderFor(FileId File) const;
  std::string repositoryOf(StringRef Path) const;
  std::optional<std::string> nearestCopy(StringRef To, StringRef Within) const;
  Error checkKeptCopy(StringRef Folder, StringRef Kept,
                      Conversion &Result) const;
  Error addHelper(const HelperContents &Helper, Conversion &Result) const;
  void addForwarders(Conversion &Result) const;
  const FileLists &lists();

  const Sources &All;
  const Project &Input;
  const Config &Settings;
  std::map<std::string, Copy> Copies;   ///< By folder.
  std::map<FileId, std::string> Chosen; ///< For files that have no choice.
  std::map<std::string, std::string>
      Forwarders; ///< To the header they include.
  std::optional<FileLists> Lists;
};

} // namespace texmigrate

#endif
