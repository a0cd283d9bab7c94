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

/// The same, or `$(ROOT)/include` after `ROOT = /usr/local/cuda`.
static bool isToolkitInclude(const BuildFile &File, StringRef Folder) {
  const auto [Variable, Rest] = takeVariable(Folder);
  return isToolkitInclude(Folder) ||
         (!Variable.empty() &&
          llvm::any_of(File.Statements, [&](const Statement &Next) {
            return assignedVariable(Next) == Variable &&
                   isToolkitInclude(
                       (Next.Text.split('=').second.trim() + Rest).str());
          }));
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
      if (!isToolkitInclude(File, Folder) ||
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

/// The toolkit's include folder, as it can be spelled after this command.
static StringRef cmakeFolder(const BuildFile &File, const Statement &In) {
  const std::string Command = In.command();
  const SmallVector<StringRef> Arguments = In.arguments();
  if (Command == "find_package" && !Arguments.empty())
    return llvm::StringSwitch<StringRef>(Arguments.front())
        .Case("CUDA", "${CUDA_INCLUDE_DIRS}")
        .Case("CUDAToolkit", "${CUDAToolkit_INCLUDE_DIRS}")
        .Default("");
  if (!StringRef(Command).ends_with("include_directories"))
    return "";
  constexpr StringRef Native = "${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}";
  if (In.Text.contains(Native))
    return Native;
  for (const StringRef Argument : Arguments)
    if (Argument.ends_with("/include") && !Argument.contains(' ') &&
        isToolkitInclude(Argument) && !File.mentions("find_package(CUDA"))
      return Argument;
  return "";
}

/// For the folder and not for a target, which would export a path that older
/// toolkits lack.
static void fixCMake(BuildSearch &Search, const BuildFile &File,
                     const Statement &In) {
  const StringRef Folder = cmakeFolder(File, In);
  if (Folder.empty() || File.Path.ends_with(".in") ||
      !Search.governsCccl(File, BuildSearch::Host))
    return;
  const unsigned End =
      std::min(File.Source.find_first_of("\r\n", In.end()), File.Source.size());
  Search.report(File, In, In.arguments().front(), Topic, Advice).Fix = {
      {End, 0,
       (lineEndAt(File.Source, End) + indentAt(File.Source, In.Offset) +
        "include_directories(SYSTEM " + Folder + "/cccl)")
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

/// The items of `include_dirs=[...]` that name the toolkit's folder.
static SmallVector<StringRef> toolkitItems(const Statement &In) {
  SmallVector<StringRef> Items;
  for (StringRef Rest :
       llvm::drop_begin(llvm::split(In.Text, "include_dirs"))) {
    Rest = Rest.ltrim(" +=");
    if (!Rest.consume_front("["))
      continue;
    int Depth = 0;
    for (size_t At = 0, Start = 0; At < Rest.size() && Depth >= 0; ++At) {
      Depth += StringRef("([{").contains(Rest[At]);
      Depth -= StringRef(")]}").contains(Rest[At]);
      if (Depth < 0 || (!Depth && Rest[At] == ','))
        Items.push_back(Rest.slice(std::exchange(Start, At + 1), At).trim());
    }
  }
  llvm::erase_if(Items, [](StringRef Item) {
    if (Item.find_first_of("'\"") == 0)
      return !isToolkitInclude(Item.trim("'\""));
    return !Item.contains_insensitive("cuda") ||
           !Item.contains_insensitive("inc") || Item.starts_with("*") ||
           Item.contains(" for ");
  });
  return Items;
}

static void fixPython(BuildSearch &Search, const BuildFile &File,
                      const Statement &In) {
  for (const StringRef Item : toolkitItems(In))
    if (Search.governsCccl(File, BuildSearch::Host))
      Search.report(File, In, Item, Topic, Advice).Fix = {
          {unsigned(In.offsetOf(Item) + Item.size()), 0,
           (", str(" + Item + ") + '/cccl'").str()}};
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
    if (KnowsFolder ||
        (!In.Text.contains_insensitive("cuda") && !In.Text.contains("-I")))
      return;
    if (File.Kind == BuildKind::CMake)
      fixCMake(Search, File, In);
    else if (File.Kind == BuildKind::VisualStudio)
      fixVisualStudio(Search, File, In);
    else if (File.Kind == BuildKind::Python)
      (llvm::all_of(File.Statements,
                    [](const Statement &S) { return toolkitItems(S).empty(); })
           ? reportPython
           : fixPython)(Search, File, In);
    else
      fixFlags(Search, File, In);
  });
}

} // namespace texmigrate
