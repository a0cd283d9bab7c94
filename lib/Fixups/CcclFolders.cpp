// CUDA 13 moved Thrust, CUB and libcu++ to include/cccl. nvcc looks there, but
// a host compiler must be told. Under an older toolkit the folder is absent,
// which compilers accept.

#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace texmigrate {

constexpr llvm::StringLiteral
    Topic = "Thrust's folder unknown to the host compiler",
    Advice = "add the toolkit's include/cccl to the include folders";

/// As in `$(CUDA_HOME)/include` or `$(CUDA_INC_PATH)`.
static bool isToolkitInclude(StringRef Folder) {
  Folder = Folder.rtrim('/');
  const auto [Variable, Rest] = takeVariable(Folder);
  if (!Variable.empty() && Rest.empty())
    return Variable.contains_insensitive("cuda") &&
           Variable.contains_insensitive("inc");
  const StringRef Toolkit = Variable.empty() ? Folder : Variable;
  return Folder.ends_with("/include") && Toolkit.contains_insensitive("cuda") &&
         (!Variable.empty() || Folder.starts_with("/"));
}

static void fixFlags(BuildSearch &Search, const BuildFile &File,
                     const Statement &In) {
  for (const StringRef Flag : {"-I", "-isystem"}) {
    for (size_t At = In.Text.find(Flag); At != StringRef::npos;
         At = In.Text.find(Flag, At + 1)) {
      StringRef Rest = In.Text.substr(At + Flag.size()).ltrim(' ');
      const bool IsQuoted = Rest.consume_front("\"");
      const StringRef Folder = Rest.take_until([&](char C) {
        return C == '"' || (!IsQuoted && (llvm::isSpace(C) || C == '\''));
      });
      if (!isToolkitInclude(Folder) ||
          !Search.governsCccl(File, BuildSearch::Host))
        continue;
      const StringRef Lead =
          In.Text.slice(At, Folder.begin() - In.Text.begin());
      Search.report(File, In, Folder, Topic, Advice).Fix = {
          {unsigned(In.offsetOf(Folder) + Folder.size() + IsQuoted), 0,
           (" " + Lead + Folder.rtrim('/') + "/cccl" + (IsQuoted ? "\"" : ""))
               .str()}};
    }
  }
}

/// The variable that holds the toolkit's include folder after this command.
static StringRef cmakeVariable(const Statement &In) {
  const std::string Command = In.command();
  const SmallVector<StringRef> Arguments = In.arguments();
  if (Command == "find_package" && !Arguments.empty())
    return llvm::StringSwitch<StringRef>(Arguments.front())
        .Case("CUDA", "CUDA_INCLUDE_DIRS")
        .Case("CUDAToolkit", "CUDAToolkit_INCLUDE_DIRS")
        .Default("");
  constexpr StringRef Native = "CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES";
  return StringRef(Command).ends_with("include_directories") &&
                 In.Text.contains(Native)
             ? Native
             : "";
}

/// For the folder and not for a target, which would export a path that older
/// toolkits lack.
static void fixCMake(BuildSearch &Search, const BuildFile &File,
                     const Statement &In) {
  const StringRef Variable = cmakeVariable(In);
  if (Variable.empty() || File.Path.ends_with(".in") ||
      !Search.governsCccl(File, BuildSearch::Host))
    return;
  const unsigned End =
      std::min(File.Source.find_first_of("\r\n", In.end()), File.Source.size());
  Search.report(File, In, In.arguments().front(), Topic, Advice).Fix = {
      {End, 0,
       (lineEndAt(File.Source, End) + indentAt(File.Source, In.Offset) +
        "include_directories(SYSTEM ${" + Variable + "}/cccl)")
           .str()}};
}

static void fixVisualStudio(BuildSearch &Search, const BuildFile &File,
                            const Statement &In) {
  constexpr StringRef Folder = "$(CudaToolkitIncludeDir)";
  const size_t At = In.Text.find(Folder);
  if (At != StringRef::npos && Search.governsCccl(File, BuildSearch::Host))
    Search.report(File, In, In.Text.substr(At, Folder.size()), Topic, Advice)
        .Fix = {{unsigned(In.Offset + At + Folder.size()), 0,
                 (";" + Folder + "\\cccl").str()}};
}

/// Such as `os.path.join(cuda_home, 'include')`, whose use is not followed.
static void reportPython(BuildSearch &Search, const BuildFile &File,
                         const Statement &In) {
  for (const StringRef Line : llvm::split(In.Text, '\n'))
    if (Line.contains_insensitive("cuda") &&
        (Line.contains("include'") || Line.contains("include\"")) &&
        Search.governsCccl(File, BuildSearch::Host))
      Search.report(File, In, Line.substr(Line.rfind("include"), 7), Topic,
                    Advice);
}

void findCcclFolders(BuildSearch &Search) {
  const BuildFile *Current = nullptr;
  bool KnowsFolder = false;
  Search.forEachStatement("", [&](const BuildFile &File, const Statement &In) {
    if (std::exchange(Current, &File) != &File)
      KnowsFolder = File.mentions("cccl");
    if (KnowsFolder || !In.Text.contains_insensitive("cuda"))
      return;
    if (File.Kind == BuildKind::CMake)
      fixCMake(Search, File, In);
    else if (File.Kind == BuildKind::VisualStudio)
      fixVisualStudio(Search, File, In);
    else if (File.Kind == BuildKind::Python)
      reportPython(Search, File, In);
    else
      fixFlags(Search, File, In);
  });
}

} // namespace texmigrate
