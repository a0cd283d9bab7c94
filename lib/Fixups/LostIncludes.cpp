// Thrust used to include <functional>, which in GCC's library brings much else
// with it. Code that relied on that lacks an include now.

#include "Fixups/Helpers.h"
#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

struct LostHeader {
  StringRef Name, Declares;
  StringRef IncludedBy; ///< The other headers that still bring it.
};

} // namespace

static constexpr LostHeader Table[] = {
    {"algorithm",
     "all_of any_of binary_search copy_if count count_if equal_range for_each "
     "find_if generate generate_n is_sorted max_element merge min_element "
     "minmax_element none_of nth_element partial_sort partition remove_if "
     "replace reverse rotate shuffle sort stable_sort transform unique "
     "upper_bound",
     "functional regex"},
    {"functional", "bind function mem_fn", "regex future"},
    {"unordered_map", "unordered_map", "functional regex"},
    {"vector", "vector",
     "functional regex random queue thrust/device_vector.h "
     "thrust/host_vector.h thrust/universal_vector.h "
     "thrust/device_allocator.h"},
};

/// Whether the unit gets Thrust, and surely not the header. Another library's
/// headers may include anything.
static bool lacks(const SourceSearch &Search, FileId Main,
                  const LostHeader &Wanted) {
  const std::set<StringRef> Headers =
      Search.outsideHeaders(Search.All.Files.closure(Main));
  return llvm::any_of(Headers,
                      [](StringRef Name) {
                        return Name.starts_with("thrust/") ||
                               Name == "cub/cub.cuh";
                      }) &&
         llvm::all_of(Headers, [&](StringRef Name) {
           return isSystemHeader(Name) && !Name.starts_with("bits/") &&
                  Name != Wanted.Name &&
                  !llvm::is_contained(llvm::split(Wanted.IncludedBy, ' '),
                                      Name);
         });
}

void findLostIncludes(SourceSearch &Search) {
  for (const LostHeader &Lost : Table) {
    std::vector<FileId> Files;
    for (const FileId Main : Search.ccclUnits())
      if (lacks(Search, Main, Lost))
        llvm::append_range(Files, Search.All.Files.closure(Main));
    sortUnique(Files);
    HelperPlacer Placer(Search, {"", Lost.Name.str()});
    for (const FileId File : Files) {
      std::vector<Place> Uses;
      for (const StringRef Name : llvm::split(Lost.Declares, ' '))
        llvm::append_range(Uses, Search.usesInLibrary("std", Name, File));
      const Lexed &Code = Search.All[File];
      // Without its qualifier, such a word is more often something else.
      llvm::erase_if(Uses, [&](Place At) {
        return !Code.qualifierOf(At.Token) &&
               !Code.isAny(Code.next(At.Token), {"(", "<"});
      });
      llvm::sort(Uses);
      for (const Place At : Uses)
        Search
            .report(At, "header that Thrust no longer includes",
                    "include <" + Lost.Name + ">")
            .Fix = Placer.complete(At, {});
    }
  }
}

} // namespace texmigrate
