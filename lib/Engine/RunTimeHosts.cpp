#include "Engine/RunTimeHosts.h"
#include "Scan/Python.h"
#include "Support/Paths.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
using llvm::sys::path::filename;
using llvm::sys::path::parent_path;

namespace {

class Connector {
public:
  Connector(const RunTimeHosts &Given, TextureConversion &Converted,
            ShimPlaces &Shim)
      : Given(Given), Converted(Converted), Shim(Shim),
        All(Converted.Edits.All) {
    for (const StringKernel &Next : Given.Kernels)
      if (const std::optional<FileId> File = All.Files.find(Next.Path))
        HostOfString[*File] = planned(Next.Host);
    if (const auto Places = Converted.Needs.find(ShimPart::Runtime);
        Places != Converted.Needs.end())
      for (const Place At : Places->second) {
        if (HostOfString.contains(At.File))
          WithStrings.insert(HostOfString[At.File]);
        else
          Files.insert(At.File);
      }
    for (const TextureReport &Next : Converted.Textures)
      if (Next.Takes == Form::Global)
        Globals.insert(Next.Name);
    for (const Texture &Next : Given.Planned.ConvertedTextures)
      if (Given.Planned.first(Next).IsOnDevice)
        Globals.insert(Next.Name);
    HasComputedNames =
        llvm::any_of(Given.Planned.Declarations, [&](const Declaration &D) {
          return D.InMacro || StringValue::hasHole(D.Identifier);
        });
  }

  void run() {
    const bool HasScriptHost = connectScripts();
    connectNvrtc();
    if (HasScriptHost)
      replaceHelpers();
    Converted.addIncludes(
        [&](FileId File, ShimPart Part) { return spell(File, Part); });
  }

private:
  FileId planned(FileId Real) const {
    return All.Files.find(Given.Real.Files[Real].Path).value_or(0);
  }

  std::string spell(FileId File, ShimPart Part) {
    if (HostOfString.contains(File))
      return "<texshim/" + shimHeader(Part).str() + ">";
    if (const auto Package =
            packageOf(All.Files[File].Path, All.Files.project().extent());
        Package && !Given.Scripts.empty())
      Shim.prefer(File, joinPath(*Package, "texshim"));
    return Shim.spell(File, Part);
  }

  bool mayFindGlobal(const ScriptLookup &Of) const {
    return Of.Name.empty() || HasComputedNames ? !Globals.empty()
                                               : Globals.contains(Of.Name);
  }

  /// A kernel that is elsewhere is not converted, whatever its host imports.
  void reportIfUnknown(FileId File, const ScriptLookup &Of) {
    const bool IsKnown =
        Of.Name.empty() || mayFindGlobal(Of) ||
        All.Files.text(File).contains("texshim::") ||
        llvm::any_of(All.filesMentioning(Of.Name), [&](FileId Other) {
          const StringRef Text = All.Files.text(Other);
          return llvm::any_of(
              std::array{"texshim::", "texture<", "surface<", ".texref"},
              [&](StringRef Clue) { return Text.contains(Clue); });
        });
    if (!IsKnown)
      Converted.Diagnostics.push_back(All.diagnose(
          File, Of.Offset, Of.Length, code::ForeignHost, Severity::Error,
          "no kernel here declares '" + Of.Name + "'; convert that one too"));
  }

  /// Returns whether any script uses the shim.
  bool connectScripts() {
    auto FindsGlobal = [&](const Script &Next) {
      return llvm::any_of(Next.Lookups, [&](const ScriptLookup &Lookup) {
        return mayFindGlobal(Lookup);
      });
    };
    const bool BindsFiles =
        !Files.empty() && llvm::any_of(Given.Scripts, FindsGlobal);
    bool IsUsed = false;
    for (const Script &Next : Given.Scripts) {
      const FileId File = planned(Next.File);
      if (!Next.ImportsShim && !WithStrings.contains(File) &&
          !FindsGlobal(Next) && !(BindsFiles && Next.CompilesFiles))
        continue;
      IsUsed = true;
      const std::string Folder = shimFolderFor(File);
      if (!Next.ImportsShim) {
        const Edit Import = importShim(Given.Real, Next.File, Folder);
        Converted.Edits.insertFirst(File, Import.Offset, Import.Text);
        adviseOnImport(Folder);
      }
      for (const ScriptLookup &Lookup : Next.Lookups)
        reportIfUnknown(File, Lookup);
    }
    return IsUsed;
  }

  /// Empty for an installed shim.
  std::string shimFolderFor(FileId Script) {
    const std::string Spelled = spell(Script, ShimPart::Python);
    if (Spelled.front() == '<')
      return "";
    return joinPath(parent_path(All.Files[Script].Path),
                    parent_path(StringRef(Spelled).drop_front().drop_back()));
  }

  void adviseOnImport(StringRef Folder) {
    const Project &Input = All.Files.project();
    std::string Advice;
    if (Folder.empty())
      Advice = "add the folder that holds texshim to PYTHONPATH";
    else if (packageOf(Folder, Input.extent()))
      Advice = "list the headers and driver.cpp of " +
               relativePath(Folder, Input.Top) + " as package data";
    if (!Advice.empty() && !llvm::is_contained(Converted.Advice, Advice))
      Converted.Advice.push_back(Advice);
  }

  /// PyCUDA's own header no longer has its texture functions.
  void replaceHelpers() {
    for (const FileId File : llvm::seq(All.Files.size())) {
      const SourceFile &Source = All.Files[File];
      const auto Host = HostOfString.find(File);
      if (!Source.Editable || !isCFamily(Source.Kind) ||
          isShimHeader(Source.Path) ||
          (Host == HostOfString.end() ? Files.empty()
                                      : !WithStrings.contains(Host->second)) ||
          llvm::none_of(All.Files.includes(File),
                        [](const Include &I) { return I.Name == Helpers; }))
        continue;
      const Lexed &Code = All[File];
      for (const Directive &Next : Code.Directives)
        if (includedName(Code, Next) == Helpers)
          replaceInclude(File, Next);
    }
  }

  void replaceInclude(FileId File, const Directive &Include) {
    const Lexed &Code = All[File];
    Converted.Edits.replace(File, {Include.Argument, Include.Tokens.Last},
                            spell(File, ShimPart::PyCudaHelpers));
    // That header brings texshim.h along.
    std::erase_if(Converted.Needs[ShimPart::Runtime], [&](Place At) {
      return At.File == File && At.Token > Include.Argument &&
             Code.isWithinBranch(Code[At.Token].Branch,
                                 Code[Include.Argument].Branch);
    });
  }

  /// Whether the unit around a call of NVRTC binds textures, or names a file
  /// that now includes the shim.
  bool mayCompileFiles(FileId Caller) const {
    std::set<StringRef> Names;
    for (const FileId File : Files)
      for (const FileId Main : All.Files.unitsOf(File))
        Names.insert(filename(All.Files[Main].Path));
    if (Names.empty() || Globals.empty())
      return false;
    return llvm::any_of(All.companions(Caller), [&](FileId File) {
      const StringRef Text = All.Files.text(File);
      return Text.contains("ModuleGetTexRef") ||
             Text.contains("ModuleGetSurfRef") ||
             llvm::any_of(Names, [&](StringRef Name) {
               return Text.contains(Name.str() + '"');
             });
    });
  }

  void connectNvrtc() {
    const bool HasStrings = llvm::any_of(WithStrings, [&](FileId Host) {
      return !isPython(All.Files[Host].Path);
    });
    if (!HasStrings && (Files.empty() || Globals.empty()))
      return;
    for (const Place Call : findNvrtcCalls(All)) {
      if (!HasStrings && !mayCompileFiles(Call.File))
        continue;
      if (Given.IsShimInstalled) {
        Converted.Advice.push_back("give NVRTC the shim's include path at " +
                                   All.describe(Call));
        continue;
      }
      Converted.Edits.replace(Call, "texshimNvrtcCreateProgram");
      Converted.Needs[ShimPart::Nvrtc].insert(Call);
    }
  }

  static constexpr llvm::StringLiteral Helpers = "pycuda-helpers.hpp";

  const RunTimeHosts &Given;
  TextureConversion &Converted;
  ShimPlaces &Shim;
  const Sources &All;
  std::map<FileId, FileId> HostOfString;
  std::set<FileId> Files;       ///< Those on disk that now need the shim.
  std::set<FileId> WithStrings; ///< The hosts of the strings that do.
  std::set<std::string> Globals;
  bool HasComputedNames = false;
};

} // namespace

void connectShim(const RunTimeHosts &Given, TextureConversion &Converted,
                 ShimPlaces &Shim) {
  Connector(Given, Converted, Shim).run();
}

} // namespace texmigrate
