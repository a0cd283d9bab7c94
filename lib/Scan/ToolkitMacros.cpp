#include "Scan/ToolkitMacros.h"

namespace texmigrate {

namespace {
enum class Origin { None, Compiler, Runtime, Driver };
} // namespace

static Origin originOf(StringRef Name) {
  if (Name == "CUDA_VERSION")
    return Origin::Driver;
  if (isOneOf(Name, {"CUDART_VERSION", "__CUDART_API_VERSION"}))
    return Origin::Runtime;
  return isOneOf(Name, {"__CUDACC_VER_MAJOR__", "__CUDACC_VER_MINOR__",
                        "__CUDA_API_VER_MAJOR__", "__CUDA_API_VER_MINOR__",
                        "__CUDACC__", "__NVCC__", "__CUDA_ARCH__"})
             ? Origin::Compiler
             : Origin::None;
}

std::optional<int64_t> ToolkitMacros::valueOf(StringRef Name, int Version) {
  const Origin From = originOf(Name);
  if (From == Origin::Driver || From == Origin::Runtime)
    return Version;
  if (From == Origin::Compiler && Name.ends_with("MAJOR__"))
    return Version / 1000;
  if (From == Origin::Compiler && Name.ends_with("MINOR__"))
    return Version % 1000 / 10;
  return std::nullopt;
}

bool isSetByFlag(const Sources &All, Place Name) {
  return llvm::any_of(
      All.Files.project().flagsFor(All.Files[Name.File].Path).Macros,
      [&](const Flags::Macro &Macro) {
        return StringRef(Macro.Text).split('=').first == All.text(Name);
      });
}

static bool isDriverHeader(const Include &Directive) {
  const std::string Name = nameKey(Directive.Name);
  return (Directive.Targets.empty() || Directive.Angled) &&
         (isOneOf(Name, {"cuda.h", "cudagl.h", "cudaegl.h", "cudaprofiler.h",
                         "cudatypedefs.h", "cudad3d9.h", "cudad3d10.h",
                         "cudad3d11.h"}) ||
          Name.starts_with("cupti"));
}

/// Code that calls the runtime gets its header from somewhere, so a library's
/// header that is not in the tree counts.
static bool mayBeRuntimeHeader(const Include &Directive) {
  const StringRef Name = Directive.Name;
  if (isSystemHeader(Name))
    return isShimHeader(Name) || Name.starts_with("npp") ||
           Name.starts_with("thrust/") ||
           (Name.starts_with("cu") && !isDriverHeader(Directive));
  return Directive.Targets.empty();
}

/// What can define a macro.
struct ToolkitMacros::Provider {
  function_ref<bool(const Include &)> IsHeader;
  function_ref<bool(FileId)> IsUnit; ///< One that has it from the start.
};

bool ToolkitMacros::comesBefore(
    const Provider &Wanted, FileId File, unsigned Offset,
    std::set<std::pair<FileId, unsigned>> &Visited) {
  Tree &Files = All.Files;
  if (!Visited.emplace(File, Offset).second)
    return true;
  auto Provides = [&](const Include &Directive) {
    return Wanted.IsHeader(Directive) ||
           llvm::any_of(Directive.Targets, [&](FileId Target) {
             return llvm::any_of(Files.closure(Target), [&](FileId Inner) {
               return Inner != File &&
                      llvm::any_of(Files.includes(Inner), Wanted.IsHeader);
             });
           });
  };
  if (llvm::any_of(Files.includes(File), [&](const Include &Directive) {
        return (!Directive.Offset || Directive.Offset < Offset) &&
               Provides(Directive);
      }))
    return true;
  if (Files.includers(File).empty()) {
    // The includers of a header that is checked alone have not been read.
    return Wanted.IsUnit(File) ||
           (isHeader(Files[File].Kind) && !Files.project().Converting &&
            Files.project().namesFile(Files[File].Path));
  }
  return llvm::all_of(Files.includers(File), [&](FileId From) {
    const Include *First =
        llvm::find_if(Files.includes(From), [&](const Include &Directive) {
          return llvm::is_contained(Directive.Targets, File);
        });
    return comesBefore(Wanted, From, First->Offset, Visited);
  });
}

bool ToolkitMacros::isIncludedBefore(FileId Header, Place At) {
  std::set<std::pair<FileId, unsigned>> Visited;
  return comesBefore({[&](const Include &Directive) {
                        return llvm::is_contained(Directive.Targets, Header);
                      },
                      [&](FileId Unit) { return Unit == Header; }},
                     At.File, All.offset(At), Visited);
}

bool ToolkitMacros::isCompiledByNvcc(FileId Unit) const {
  const SourceFile &File = All.Files[Unit];
  return File.Kind == FileKind::Cuda || isHeader(File.Kind) ||
         All.Files.project().flagsFor(File.Path).ForceCuda ||
         All.hasLaunches(Unit) || All.mayMention(Unit, "__global__");
}

bool ToolkitMacros::mayBeMissing(Place Name) {
  const Origin From = originOf(All.text(Name));
  if (From == Origin::None)
    return false;
  const auto [Known, IsNew] = Missing.try_emplace(Name);
  if (!IsNew)
    return Known->second;
  std::set<std::pair<FileId, unsigned>> Visited;
  const bool IsProvided = comesBefore(
      {[&](const Include &Directive) {
         return From == Origin::Driver
                    ? isDriverHeader(Directive)
                    : From == Origin::Runtime && mayBeRuntimeHeader(Directive);
       },
       [&](FileId Unit) {
         return From != Origin::Driver && isCompiledByNvcc(Unit);
       }},
      Name.File, All.offset(Name), Visited);
  return Known->second =
             !IsProvided && !isSetByFlag(All, Name) &&
             All.macrosNamed(All.companions(Name.File), All.text(Name)).empty();
}

} // namespace texmigrate
