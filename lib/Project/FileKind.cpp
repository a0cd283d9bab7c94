#include "Project/FileKind.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

bool isTemplate(StringRef Path) {
  const auto [Stem, Extension] = llvm::sys::path::filename(Path).rsplit('.');
  return (isForTemplateEngine(Path) || Extension.lower() == "cmake") &&
         isCFamily(kindOfFile(Stem));
}

bool isForTemplateEngine(StringRef Path) {
  const auto [Stem, Extension] = llvm::sys::path::filename(Path).rsplit('.');
  return isOneOf(Extension.lower(),
                 {"in",       "j2",  "jinja", "jinja2", "mako", "tmpl",
                  "template", "tpl", "m4",    "xsl",    "xslt", "erb",
                  "mustache", "hbs", "ftl",   "vm",     "em",   "tt",
                  "gyb",      "cog", "stg"}) &&
         (!Stem.contains('.') || mayBeSource(Stem));
}

FileKind kindOfFile(StringRef Path) {
  const StringRef Name = llvm::sys::path::filename(Path);
  const auto [Stem, AsSpelled] = Name.rsplit('.');
  const std::string Extension = AsSpelled.lower();
  if (isOneOf(Extension, {"cu", "cuda"}))
    return FileKind::Cuda;
  if (isOneOf(Extension, {"cuh", "hcu", "cuinl"}))
    return FileKind::CudaHeader;
  if (AsSpelled == "c")
    return FileKind::C;
  if (isOneOf(Extension, {"cpp", "cc", "cxx", "c++", "c", "mm", "hip"}))
    return FileKind::Cxx;
  if (isOneOf(Extension, {"h", "hpp", "hh", "hxx", "h++", "inl", "inc", "ipp",
                          "tpp", "tcc", "txx"}))
    return FileKind::Header;
  if (isOneOf(Extension,
              {"py", "pyx",   "ipynb", "jl",  "m",    "lua", "java", "cs", "rs",
               "go", "pl",    "rb",    "js",  "ts",   "php", "tcl",  "r",  "hs",
               "ml", "scala", "kt",    "clj", "lisp", "nim", "sh",   "awk"}))
    return FileKind::Script;
  if (isTemplate(Name))
    return kindOfFile(Stem);
  if (isOneOf(Extension, {"cmake", "mk", "vcxproj"}) ||
      isOneOf(Stem, {"CMakeLists", "Makefile", "makefile"}))
    return FileKind::Build;
  return isForTemplateEngine(Name) ? FileKind::Script : FileKind::Other;
}

bool mayBeSource(StringRef Path) {
  const auto [Stem, Extension] = llvm::sys::path::filename(Path).rsplit('.');
  return !Stem.empty() && !Extension.empty() && !Extension.ends_with("~") &&
         !isOneOf(Extension.lower(),
                  {"md",    "rst",   "txt",  "tex",  "html", "log", "json",
                   "sarif", "yaml",  "yml",  "toml", "xml",  "csv", "sh",
                   "diff",  "patch", "orig", "rej",  "bak",  "ptx", "ii"});
}

bool isShimHeader(StringRef Name) {
  StringRef Folder = Name.rsplit('/').first.rtrim('/');
  // An older copy has this subfolder until `rewrite` upgrades it.
  const bool IsInFolder = Folder.consume_back("/detail") || Folder != Name;
  return IsInFolder && (Folder == "texshim" || Folder.ends_with("/texshim"));
}

bool isSystemHeader(StringRef Name) {
  if (isShimHeader(Name) || Name.starts_with("pycuda-"))
    return true;
  if (const auto [Folder, Rest] = Name.split('/'); !Rest.empty())
    return isOneOf(Folder, {"sys", "bits", "linux", "arpa", "netinet", "tr1",
                            "ext", "thrust", "cub", "cuda", "crt",
                            "cooperative_groups", "nvtx3"});
  if (!Name.consume_back(".h"))
    return !Name.contains('.');
  for (const StringRef Library :
       {"cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn", "npp",
        "nvml", "nvrtc", "nvToolsExt", "sm_", "cuda_runtime", "cuda_fp",
        "cuda_bf"})
    if (Name.starts_with(Library))
      return true;
  return isOneOf(Name, {"assert",
                        "complex",
                        "ctype",
                        "dirent",
                        "dlfcn",
                        "errno",
                        "fcntl",
                        "fenv",
                        "float",
                        "getopt",
                        "inttypes",
                        "limits",
                        "locale",
                        "malloc",
                        "math",
                        "memory",
                        "omp",
                        "pthread",
                        "setjmp",
                        "signal",
                        "stdarg",
                        "stdbool",
                        "stddef",
                        "stdint",
                        "stdio",
                        "stdlib",
                        "string",
                        "strings",
                        "time",
                        "unistd",
                        "wchar",
                        "windows",
                        "Windows",
                        "intrin",
                        "immintrin",
                        "emmintrin",
                        "xmmintrin",
                        "builtin_types",
                        "channel_descriptor",
                        "cooperative_groups",
                        "cuComplex",
                        "cuda",
                        "cudaGL",
                        "cuda_gl_interop",
                        "cuda_profiler_api",
                        "cuda_surface_types",
                        "cuda_texture_types",
                        "device_atomic_functions",
                        "device_functions",
                        "device_launch_parameters",
                        "device_types",
                        "driver_functions",
                        "driver_types",
                        "host_defines",
                        "math_constants",
                        "math_functions",
                        "mma",
                        "surface_functions",
                        "surface_types",
                        "texture_fetch_functions",
                        "texture_indirect_functions",
                        "texture_types",
                        "vector_functions",
                        "vector_types"});
}

} // namespace texmigrate
