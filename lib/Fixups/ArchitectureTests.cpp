#include "Fixups/ArchitectureTests.h"
#include "Support/Paths.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {

static bool hasWord(const Statement &In, StringRef Word) {
  return In.Text.contains(Word) &&
         llvm::Regex("(^|[^_.[:alnum:]])" + llvm::Regex::escape(Word) +
                     "($|[^_.[:alnum:]])")
             .match(In.Text);
}

/// A test of order is left out: it gives what the new architecture needs.
static bool testsEquality(const Statement &In) {
  const bool IsTest = isOneOf(In.command(), {"if", "ifeq", "ifneq", "else",
                                             "elif", "elseif", "test"}) ||
                      In.Text.starts_with("[") || In.Text.contains("$(if ");
  return IsTest && llvm::none_of(std::array{"LESS", "GREATER", " -lt ", " -le ",
                                            " -gt ", " -ge ", " <", " >"},
                                 [&](StringRef Order) {
                                   return In.Text.contains(Order);
                                 });
}

static const Statement *findTest(const BuildFile &File, StringRef Variable,
                                 StringRef Value) {
  bool IsInCase = false;
  for (const Statement &In : File.Statements) {
    if ((In.Text.contains("case") || In.Text.contains("esac")) &&
        isOneOf(In.command(), {"case", "esac"}))
      IsInCase = hasWord(In, Variable);
    if (In.IsOnlyForOldCuda || !hasWord(In, Value))
      continue;
    if (IsInCase ? In.Text.contains(')')
                 : hasWord(In, Variable) && testsEquality(In))
      return &In;
  }
  return nullptr;
}

/// A fragment may be included anywhere. A folder's own build file only has to
/// do with those above and below it.
static bool mayShareVariables(const BuildFile &A, const BuildFile &B) {
  namespace path = llvm::sys::path;
  auto IsFragment = [](const BuildFile &File) {
    return !isOneOf(path::filename(File.Path),
                    {"Makefile", "makefile", "GNUmakefile", "CMakeLists.txt"});
  };
  return A.Kind == B.Kind &&
         (A.Kind == BuildKind::Make || A.Kind == BuildKind::CMake) &&
         (IsFragment(A) || IsFragment(B) ||
          isWithin(A.Path, path::parent_path(B.Path)) ||
          isWithin(B.Path, path::parent_path(A.Path)));
}

bool reportTestedValue(BuildSearch &Search, const BuildFile &File,
                       const Statement &In, ArrayRef<StringRef> Old) {
  const StringRef Variable = assignedVariable(In);
  if (Variable.empty())
    return false;
  for (const BuildFile &Other : Search.Files) {
    if (&Other != &File &&
        (!mayShareVariables(File, Other) || !Other.Source.contains(Variable)))
      continue;
    // The build already says what it wants for the new value.
    if (llvm::any_of(
            std::array{"75", "7.5", "sm_75", "compute_75", "Turing"},
            [&](StringRef New) { return findTest(Other, Variable, New); }))
      continue;
    for (const StringRef Value : Old)
      if (const Statement *Test = findTest(Other, Variable, Value)) {
        const size_t Line =
            1 + Other.Source.take_front(Test->Offset).count('\n');
        Search.report(File, In, Value,
                      "GPU architecture below 7.5 that the build tests for",
                      "set " + Variable +
                          " to 7.5 or later, and decide what the test at " +
                          Search.All.describe(Other.Id) + ":" + Twine(Line) +
                          " must choose for that");
        return true;
      }
  }
  return false;
}

} // namespace texmigrate
