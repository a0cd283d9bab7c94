// Programs that a C or Fortran compiler links. The launch stubs that nvcc 13
// writes have guarded statics, so every kernel now needs the C++ library.

#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

static StringRef firstWord(StringRef Text) {
  return Text.ltrim(" \t@-\"").take_until(
      [](char C) { return llvm::isSpace(C) || C == '"'; });
}

static bool leavesOutCxxLibrary(const BuildSearch &Search,
                                const BuildFile &File, StringRef Program,
                                unsigned Depth = 0) {
  const auto [Variable, Rest] = takeVariable(Program);
  if (Variable.empty() || !Rest.empty())
    return isOneOf(llvm::sys::path::filename(Program).split('-').first,
                   {"cc", "gcc", "clang", "icc", "icx", "mpicc", "gfortran",
                    "ifort", "mpif90", "mpifort"}) &&
           !Program.contains("++");
  SmallVector<StringRef> Values;
  auto AddValues = [&](const BuildFile &From) {
    for (const Statement &Next : From.Statements)
      if (assignedVariable(Next) == Variable)
        Values.push_back(firstWord(Next.Text.split('=').second));
  };
  AddValues(File);
  if (Values.empty())
    for (const BuildFile &Other : Search.Files)
      if (Other.Kind == File.Kind &&
          File.mentions(llvm::sys::path::filename(Other.Path)))
        AddValues(Other);
  if (Values.empty())
    return isOneOf(Variable, {"CC", "FC"});
  return Depth < 4 &&
         llvm::any_of(
             Values,
             [&](StringRef Value) {
               return leavesOutCxxLibrary(Search, File, Value, Depth + 1);
             });
}

/// Whether the libraries in `In` reach such a compiler.
static bool isLinkedAsC(const BuildSearch &Search, const BuildFile &File,
                        const Statement &In, unsigned Depth = 0) {
  const StringRef Variable = assignedVariable(In);
  if (Variable.empty()) {
    // A rule can have its recipe on the same line.
    const auto [Rule, Recipe] = In.Text.split(';');
    return !In.Text.contains(" -c ") &&
           leavesOutCxxLibrary(Search, File,
                               firstWord(Rule.contains(':') && !Recipe.empty()
                                             ? Recipe
                                             : In.Text));
  }
  // automake picks the linker by the sources that it knows.
  if (File.Path.ends_with(".am") &&
      (Variable.ends_with("LDADD") || Variable.ends_with("LIBADD")))
    return llvm::none_of(std::array{".cpp", ".cc", ".cxx", "_LINK"},
                         [&](StringRef Part) { return File.mentions(Part); });
  return Depth < 4 &&
         llvm::any_of(
             File.Statements,
             [&](const Statement &User) {
               return assignedVariable(User) != Variable &&
                      llvm::is_contained(variablesIn(User), Variable) &&
                      isLinkedAsC(Search, File, User, Depth + 1);
             });
}

void findCLinkers(BuildSearch &Search) {
  constexpr StringRef Runtime = "-lcudart";
  Search.forEachStatement(
      Runtime, [&](const BuildFile &File, const Statement &In) {
        if ((File.Kind != BuildKind::Make && File.Kind != BuildKind::Shell) ||
            File.mentions("stdc++") || File.mentions("-lc++") ||
            !isLinkedAsC(Search, File, In) || !Search.governsKernels(File))
          return;
        StringRef After = In.Text.substr(In.Text.rfind(Runtime));
        const char *Start = After.begin();
        After = After.drop_front(Runtime.size());
        After.consume_front("_static");
        Search
            .report(File, In, StringRef(Start, After.begin() - Start),
                    "kernels linked without the C++ library", "add -lstdc++")
            .Fix = {{In.offsetOf(After), 0, " -lstdc++"}};
      });
}

} // namespace texmigrate
