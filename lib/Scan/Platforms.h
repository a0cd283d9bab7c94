// Which code is for CUDA, and which for another platform that has references of
// its own: HIP, stand-ins for a CPU build, or a project that implements the
// runtime itself.
//
// A marker is a line that brings in such a platform's definitions. Code that is
// only compiled together with a marker is that platform's, and is neither
// reported nor changed. Code that is compiled with and without one is shared.

#ifndef TEXMIGRATE_SCAN_PLATFORMS_H
#define TEXMIGRATE_SCAN_PLATFORMS_H

#include "Syntax/Sources.h"

namespace texmigrate {

class Platforms {
public:
  explicit Platforms(const Sources &All) : All(All) {}

  // Add all of these before asking. Includes of HIP's headers are found
  // unaided.
  void addMarker(Place At, bool IsHip) {
    Marked[At.File].push_back({At, IsHip});
  }
  /// A macro or function that replaces one of CUDA's in some builds.
  void addStandIn(Place Name) { StandIns[All.text(Name)].push_back(Name); }

  /// Whether no CUDA build compiles the token.
  bool isForeign(Place At) const;

  /// For a token that CUDA compiles, the conditions under which another
  /// platform does too; empty if none does.
  std::vector<Conjunction> sharedUnder(Place At) const;

  /// Whether another platform may compile any part of the file.
  bool mayShare(FileId File) const { return !unitsWithMarkers(File).empty(); }

  /// Macros whose definition makes a unit take its CUDA branches.
  std::set<std::string> macrosSelectingCuda(FileId Main) const;

private:
  struct Marker {
    Place At;
    bool IsHip;
  };
  /// The conditions of a unit's markers, and of its includes of CUDA's headers.
  struct Choices {
    std::vector<Conjunction> Foreign, Cuda;
    /// An unguarded launch shows that no CPU compiler takes the unit.
    bool CanBeForeign = false;
  };

  const Choices &choicesOf(FileId Main) const;
  ArrayRef<FileId> unitsWithMarkers(FileId File) const;
  bool namesOnlyCudas(Place At) const;
  std::vector<Conjunction> standInConditions(FileId Main, Place Use) const;

  const Sources &All;
  std::map<FileId, std::vector<Marker>> Marked;
  std::map<StringRef, std::vector<Place>> StandIns;
  mutable std::map<FileId, Choices> ByUnit;
  mutable std::map<FileId, std::vector<FileId>> ByFile;
};

} // namespace texmigrate

#endif
