#include "Plan/Libraries.h"
#include "Scan/LegacyApi.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

bool isLibraryName(StringRef Name) {
  // From the headers of CUDA 11.8 and 13. Most also have a variant that ends in
  // f.
  static const llvm::StringSet<> Names(
      llvm::from_range,
      llvm::split(
          "abs acos acosh arg asin asinh atan atan2 atanh cbrt ceil clamp "
          "clock clock64 conj copysign cos cosh cospi cyl_bessel_i0 "
          "cyl_bessel_i1 "
          "dadd dmul double2int double2ll double2uint double2ull dsub erf erfc "
          "erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs fdim fdivide "
          "float2double float2int float2uint float_as_int float_as_uint floor "
          "fma fmax fmin fmod free frexp get hceil hcos hexp hexp10 hexp2 "
          "hfloor "
          "hlog hlog10 hlog2 hrcp hrint hrsqrt hsin hsqrt htanh htrunc hypot "
          "ilogb imag int2double int2float int_as_float isfinite isinf isnan "
          "j0 j1 jn labs ldexp lerp lgamma ll2double llabs llmax llmin llrint "
          "llround log log10 log1p log2 logb lrint lround malloc max memcpy "
          "memset min modf mul24 mul64hi mulhi nan nearbyint nextafter norm "
          "norm3d norm4d normcdf normcdfinv polar pow printf rcbrt real "
          "remainder remquo rhypot rint rnorm rnorm3d rnorm4d round rsqrt "
          "saturate scalbln scalbn signbit sin sincos sincospi sinh sinpi sqrt "
          "swap tan tanh tgamma trunc uint2double uint2float uint_as_float "
          "ull2double ullmax ullmin umax umin umul24 y0 y1 yn "
          "half half2 INFINITY NAN SIZE_MAX",
          ' '));
  static constexpr StringRef Prefixes[] = {
      "__",     "atomic",  "make_",   "cuda", "curand", "cuC",   "h2",
      "fp_tex", "fp_surf", "CUDART_", "FLT_", "DBL_",   "M_",    "CHAR_",
      "UCHAR_", "SHRT_",   "USHRT_",  "INT_", "UINT_",  "LONG_", "ULONG_"};
  return Names.contains(Name) ||
         Names.contains(Name.drop_back(Name.ends_with("f"))) || findApi(Name) ||
         llvm::any_of(Prefixes, [&](StringRef Prefix) {
           return Name.starts_with(Prefix);
         });
}

bool isMissing(const Include &Directive) {
  return Directive.Targets.empty() && Directive.Macro.empty() &&
         (Directive.Computed || !isSystemHeader(Directive.Name));
}

bool mayHoldCudaCode(const Include &Missing) {
  const StringRef Name = Missing.Name;
  const auto Folders = llvm::split(Name.rsplit('/').first, '/');
  return !isOneOf(Name,
                  {"mpi.h",    "mex.h",       "matrix.h",   "Python.h",
                   "hdf5.h",   "png.h",       "zlib.h",     "jpeglib.h",
                   "tiffio.h", "fftw3.h",     "io.h",       "direct.h",
                   "conio.h",  "process.h",   "tchar.h",    "crtdbg.h",
                   "sched.h",  "semaphore.h", "termios.h",  "alloca.h",
                   "libgen.h", "syslog.h",    "netdb.h",    "poll.h",
                   "pwd.h",    "glob.h",      "endian.h",   "execinfo.h",
                   "cpuid.h",  "x86intrin.h", "winsock2.h", "ws2tcpip.h"}) &&
         llvm::none_of(Folders, [](StringRef Folder) {
           return isOneOf(Folder,
                          {"GL", "GLUT", "GLFW", "OpenGL", "X11", "SDL", "SDL2",
                           "QtCore", "QtGui", "boost", "pybind11", "numpy",
                           "gtest", "gsl", "tbb", "mach", "CL", "hip"});
         });
}

bool mayBeGeneratedWith(const Sources &All, const Include &Missing,
                        StringRef Name) {
  bool HasTemplate = false;
  for (const FileId File : llvm::seq(All.Files.size())) {
    if (!All.Files[File].IsTemplate ||
        llvm::sys::path::stem(All.Files[File].Path) !=
            llvm::sys::path::filename(Missing.Name))
      continue;
    if (!All.Files.includes(File).empty() ||
        !All.occurrences(File, Name).empty())
      return true;
    HasTemplate = true;
  }
  return !HasTemplate;
}

static bool isInUnitWithoutTextures(const Sources &All, FileId File) {
  return isCFamily(All.Files[File].Kind) &&
         llvm::any_of(All.Files.unitsOf(File), [&](FileId Main) {
           return llvm::none_of(All.Files.closure(Main), [&](FileId Part) {
             return All.Files[Part].Interesting;
           });
         });
}

bool isUsedWithoutTextures(const Sources &All, StringRef Name) {
  return llvm::any_of(All.filesMentioning(Name), [&](FileId File) {
    return isInUnitWithoutTextures(All, File) &&
           llvm::any_of(All.occurrences(File, Name),
                        [&](TokenId T) { return !All[File][T].Directive; });
  });
}

bool mayUseTextures(const Sources &All, const Include &Missing) {
  if (Missing.Computed)
    return true;
  if (Missing.Angled || !llvm::sys::path::has_extension(Missing.Name) ||
      !mayHoldCudaCode(Missing))
    return false;
  return llvm::none_of(All.filesMentioning(Missing.Name), [&](FileId File) {
    return llvm::any_of(
               All.Files.includes(File),
               [&](const Include &I) { return I.Name == Missing.Name; }) &&
           isInUnitWithoutTextures(All, File);
  });
}

} // namespace texmigrate
