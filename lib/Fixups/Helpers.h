// A fix that needs more than a new name calls a small function or type, which
// it defines in the same file. So the file stays complete wherever it is copied
// or installed, and needs no shim.

#ifndef TEXMIGRATE_FIXUPS_HELPERS_H
#define TEXMIGRATE_FIXUPS_HELPERS_H

#include "Fixups/SourceSearch.h"

namespace texmigrate {

/// Opens the comment above each helper.
constexpr llvm::StringLiteral HelperMark = "For CUDA 11 to 13:";

struct Helper {
  std::string Name;       ///< Empty if only `Header` is needed.
  std::string Header;     ///< Which the definition needs.
  std::string Purpose;    ///< Completes the comment.
  std::string Definition; ///< Whole lines.
};

/// Places one helper, above the first declaration in each file that needs it.
class HelperPlacer {
public:
  HelperPlacer(SourceSearch &Search, Helper What)
      : Search(Search), What(std::move(What)) {}

  /// `Fix`, with the definition that `Use` needs. Empty if there is no safe
  /// place for that. Call it for a file's uses in order.
  std::vector<Edit> complete(Place Use, std::vector<Edit> Fix);

private:
  struct Placed {
    unsigned Offset;
    Conjunction Under;
    std::optional<Edit> Insertion; ///< Unset if the file has it already.
  };

  std::vector<Placed> &placedIn(FileId File);
  bool canDefineFor(Place Use) const;
  std::string guardMacro() const;
  std::string textUnder(const Conjunction &Tests) const;

  SourceSearch &Search;
  const Helper What;
  std::map<FileId, std::vector<Placed>> ByFile;
};

/// `New` if `Test` holds and `Old` otherwise, as whole lines.
std::string byVersion(const Twine &Test, const Twine &New, const Twine &Old);

} // namespace texmigrate

#endif
