#include "Strings/Scripts.h"
#include "Scan/Python.h"
#include "Scan/Suppressions.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
using llvm::sys::path::parent_path;

static bool compilesFiles(const PythonCode &Code) {
  const std::string Text = Code.withoutProse();
  const bool Compiles = Code.hasWord("SourceModule") ||
                        Code.hasWord("DynamicSourceModule") ||
                        (Code.hasWord("pycuda") && Code.hasWord("compiler") &&
                         Code.hasWord("compile"));
  return Compiles && (!StringRef(Text).contains("__global__") ||
                      StringRef(Text).contains("#include \"") ||
                      StringRef(Text).contains(".cu"));
}

std::vector<Script> findScripts(Sources &All, const Survey &Found) {
  const bool HasLookups = !Found.BoundByScripts.empty() ||
                          llvm::any_of(Found.Foreign, [](const Diagnostic &D) {
                            return isPython(D.Path);
                          });
  // CuPy had a get_texref too.
  if (!HasLookups || (!All.filesMentioning("cupy").empty() &&
                      All.filesMentioning("pycuda").empty()))
    return {};
  Suppressions Comments(All);
  std::vector<Script> Result;
  for (const FileId File : llvm::seq(All.Files.size())) {
    const SourceFile &Source = All.Files[File];
    // Where an import leads from a symlink depends on how it is run.
    if (!Source.Editable || !isPython(Source.Path) || !Source.Aliases.empty() ||
        isShimHeader(Source.Path) || isUtf16(All.Files.text(File)))
      continue;
    const PythonCode Code(All.Files.text(File));
    Script Next{File, findLookups(All, File), Code.imports("texshim"),
                compilesFiles(Code)};
    // Another binding's cuModuleGetTexRef is beyond the Python module.
    const bool IsLeft = llvm::any_of(Next.Lookups, [&](const ScriptLookup &L) {
      return Comments.isSuppressed(File, L.Offset) ||
             Code.Source.substr(L.Offset).starts_with("cuModule");
    });
    if (!IsLeft && (!Code.hasWord("cupy") || Code.hasWord("pycuda")) &&
        (Source.Interesting || Next.CompilesFiles))
      Result.push_back(std::move(Next));
  }
  return Result;
}

std::optional<std::string> packageOf(StringRef Path, StringRef Within) {
  std::optional<std::string> Result;
  for (StringRef Folder = parent_path(Path);
       isWithin(Folder, Within) && Folder != "/"; Folder = parent_path(Folder))
    if (llvm::sys::fs::exists(Folder + "/__init__.py"))
      Result = Folder.str();
  return Result;
}

static bool isImport(const PythonCode &Code, size_t Line) {
  return isOneOf(Code.text(Line), {"import", "from"}) && !Code.isIndented(Line);
}

/// The token that the new import precedes. It follows the imports around
/// PyCUDA's own, because a script may set PyCUDA up before those.
static size_t importPosition(const PythonCode &Code) {
  size_t Line = 0;
  auto UsesTextures = [&](size_t T) {
    return !isImport(Code, Line) &&
           isOneOf(Code.text(T), {"get_texref", "get_surfref"});
  };
  for (; Line < Code.size(); Line = Code.nextLine(Line))
    if ((isImport(Code, Line) && Code.text(Line + 1) == "pycuda") ||
        Code.text(Line) == "def" || Code.text(Line) == "class" ||
        (Code.isIndented(Line) && Code.text(Line + 1) == "pycuda") ||
        llvm::any_of(llvm::seq(Line, Code.nextLine(Line)), UsesTextures))
      break;
  if (!isImport(Code, Line))
    Line = size_t(Code.isDocstring(0));
  while (isImport(Code, Line))
    Line = Code.nextLine(Line);
  return Line;
}

/// How many packages up the file's own relative imports reach.
static size_t relativeDepth(const PythonCode &Code) {
  size_t Deepest = 0;
  for (size_t Line = 0; Line < Code.size(); Line = Code.nextLine(Line)) {
    size_t Dots = 0;
    while (Code.text(Line) == "from" && Code.text(Line + 1 + Dots) == ".")
      ++Dots;
    Deepest = std::max(Deepest, Dots);
  }
  return Deepest;
}

/// What follows `from`, if the file is sure to be able to import from
/// `Package`. An empty __init__.py does not show that: tests and programs lie
/// beside one.
static std::optional<std::string> nameOfPackage(const Sources &All,
                                                const PythonCode &Code,
                                                StringRef Path,
                                                StringRef Package) {
  const size_t Depth = 1 + parent_path(Path).substr(Package.size()).count('/');
  if (Depth <= relativeDepth(Code))
    return std::string(Depth, '.');
  const StringRef Name = llvm::sys::path::filename(Package);
  for (size_t Line = 0; Line < Code.size(); Line = Code.nextLine(Line))
    if (isImport(Code, Line) && Code.text(Line + 1) == Name)
      return Name.str();
  const std::optional<FileId> Init =
      All.Files.find(joinPath(Package, "__init__.py"));
  if (Depth == 1 && Init && All.Files.text(*Init).contains("import") &&
      !Code.Source.contains("__main__"))
    return ".";
  return std::nullopt;
}

static std::vector<std::string> importLines(const Sources &All,
                                            const PythonCode &Code,
                                            size_t Position, StringRef Path,
                                            StringRef Holder) {
  constexpr llvm::StringLiteral Import = "import texshim  # noqa";
  const StringRef Own = parent_path(Path),
                  Extent = All.Files.project().extent();
  const std::optional<std::string> Package = packageOf(Path, Extent);
  if (Package == Holder)
    if (const auto Name = nameOfPackage(All, Code, Path, Holder))
      return {"from " + *Name + " " + Import.str()};
  if (Holder.empty() || (Holder == Own && Own == Extent && !Package))
    return {Import.str()};

  std::vector<std::string> Result;
  for (const StringRef Module : {"os", "sys"})
    if (!Code.imports(Module, Position))
      Result.push_back("import " + Module.str());
  std::string Folder = "os.path.dirname(os.path.abspath(__file__))";
  if (Holder != Own) {
    std::string Relative;
    for (const char C : relativePath(Holder, Own))
      Relative += C == '"' || C == '\\' ? std::string{'\\', C} : std::string{C};
    Folder = "os.path.join(" + Folder + ", \"" + Relative + "\")";
  }
  Result.push_back("sys.path.append(" + Folder + ")");
  Result.push_back(Import.str());
  return Result;
}

Edit importShim(const Sources &All, FileId File, StringRef Folder) {
  const StringRef Text = All.Files.text(File);
  const PythonCode Code(Text);
  const size_t Position = importPosition(Code);
  const size_t Offset = Position ? nextLineStart(Text, Code[Position - 1].end())
                                 : lineStart(Text, Code[0].Offset);
  const StringRef End = lineEndAt(Text, Offset);
  const std::vector<std::string> Lines = importLines(
      All, Code, Position, All.Files[File].Path, parent_path(Folder));
  const StringRef Break = lineStart(Text, Offset) == Offset ? "" : End;
  return {unsigned(Offset), 0, (Break + llvm::join(Lines, End) + End).str()};
}

} // namespace texmigrate
