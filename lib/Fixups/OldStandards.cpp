// C++ standards before 17, where a unit includes Thrust, CUB or libcu++. nvcc
// 13 still takes them for other code, so other flags stay.

#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace texmigrate {

static bool isOldYear(StringRef Year) {
  return isOneOf(Year, {"98", "03", "0x", "11", "1y", "14"});
}

/// The years in a statement that choose a standard, each with what precedes it.
static SmallVector<StringRef> oldStandards(const BuildFile &File,
                                           const Statement &In) {
  SmallVector<StringRef> Result;
  auto AddAfter = [&](StringRef Lead, StringRef Fillers) {
    for (size_t At = In.Text.find(Lead); At != StringRef::npos;
         At = In.Text.find(Lead, At + 1)) {
      const StringRef Rest = In.Text.substr(At + Lead.size()).ltrim(Fillers);
      if (isOldYear(Rest.take_while(llvm::isAlnum)))
        Result.push_back(In.Text.slice(At, Rest.begin() + 2 - In.Text.begin()));
    }
  };
  for (const StringRef Lead : {"-std=c++", "-std=gnu++", "-std c++"})
    AddAfter(Lead, "");
  if (File.Kind == BuildKind::VisualStudio)
    AddAfter("stdcpp", "");
  for (const StringRef Lead : {"CUDA_STANDARD", "CXX_STANDARD"})
    AddAfter(Lead, " \t\r\n\"=");
  for (const StringRef Lead : {"cuda_std_", "cxx_std_"})
    AddAfter(Lead, "");
  return Result;
}

namespace {

/// Which statements of make or a shell may pass flags on to nvcc. Variables of
/// one name are taken for one, in all files.
class NvccFlags {
public:
  explicit NvccFlags(const BuildSearch &Search) {
    for (size_t Known = ~size_t(0);
         std::exchange(Known, Flags.size() + Compilers.size()) !=
         Flags.size() + Compilers.size();)
      for (const BuildFile &File : Search.Files)
        if (File.Kind == BuildKind::Make || File.Kind == BuildKind::Shell)
          for (const Statement &Next : File.Statements)
            learnFrom(Next);
  }

  bool reaches(const Statement &In) const {
    return In.Text.contains_insensitive("nvcc") || In.Text.contains(".cu") ||
           Flags.contains(assignedVariable(In)) ||
           llvm::any_of(variablesIn(In), [&](StringRef Name) {
             return Compilers.contains(Name);
           });
  }

private:
  void learnFrom(const Statement &Next) {
    if (!reaches(Next))
      return;
    Flags.insert_range(variablesIn(Next));
    const StringRef Assigned = assignedVariable(Next),
                    Program =
                        Next.Text.split('=').second.ltrim().split(' ').first;
    if (!Assigned.empty() && Program.contains_insensitive("nvcc"))
      Compilers.insert(Assigned);
  }

  llvm::StringSet<> Flags, Compilers;
};

} // namespace

void findOldStandards(BuildSearch &Search) {
  std::optional<NvccFlags> ToNvcc;
  auto Matters = [&](const BuildFile &File, const Statement &In) {
    if (Search.governsCccl(File, BuildSearch::Host))
      return true;
    if (!Search.governsCccl(File, BuildSearch::Nvcc))
      return false;
    // CMake hands the host's standard on to nvcc.
    return (File.Kind != BuildKind::Make && File.Kind != BuildKind::Shell) ||
           (ToNvcc ? *ToNvcc : ToNvcc.emplace(Search)).reaches(In);
  };
  Search.forEachStatement("", [&](const BuildFile &File, const Statement &In) {
    if (!In.Text.contains("std") && !In.Text.contains("_STANDARD"))
      return;
    // There it is a pattern for flags that come from elsewhere.
    if (In.Text.contains("sed ") && In.Text.contains("s/-std"))
      return;
    for (const StringRef Flag : oldStandards(File, In))
      if (Matters(File, In))
        Search
            .report(File, In, Flag, "C++ standard too old for Thrust and CUB",
                    "build as C++17")
            .Fix = {{In.offsetOf(Flag.take_back(2)), 2, "17"}};
  });
}

} // namespace texmigrate
