#include "Plan/HelperText.h"
#include "Support/Embedded.h"
#include "Syntax/Lexed.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/Mustache.h"

namespace texmigrate {

namespace {

struct Fetch {
  std::string Name, Shape, Parameters, Arguments;
};

} // namespace

static std::vector<Fetch> listFetches() {
  const struct {
    std::string Shape, Parameters, Arguments, Slope;
  } Shapes[] = {
      {"1D", "float x", "x", "float"},
      {"2D", "float x, float y", "x, y", "float2"},
      {"3D", "float x, float y, float z", "x, y, z", "float4"},
      {"1DLayered", "float x, int layer", "x, layer", "float"},
      {"2DLayered", "float x, float y, int layer", "x, y, layer", "float2"},
      {"Cubemap", "float x, float y, float z", "x, y, z", "float4"},
      {"CubemapLayered", "float x, float y, float z, int layer",
       "x, y, z, layer", "float4"}};
  std::vector<Fetch> Result = {{"tex1Dfetch", "1D", "int x", "x"}};
  for (const auto &[Shape, Parameters, Arguments, Slope] : Shapes) {
    const std::string Name = "tex" + Shape;
    Result.push_back({Name, Shape, Parameters, Arguments});
    Result.push_back({Name + "Lod", Shape, Parameters + ", float level",
                      Arguments + ", level"});
    Result.push_back(
        {Name + "Grad", Shape,
         llvm::join_items("", Parameters, ", ", Slope, " dx, ", Slope, " dy"),
         Arguments + ", dx, dy"});
  }
  return Result;
}

static ArrayRef<Fetch> fetches() {
  static const std::vector<Fetch> Table = listFetches();
  return Table;
}

std::vector<StringRef> fetchesOfHelper() {
  std::vector<StringRef> Names;
  for (const Fetch &Next : fetches())
    Names.emplace_back(Next.Name);
  return Names;
}

ArrayRef<StringRef> rareFields() {
  static constexpr StringRef Names[] = {"sRGB",
                                        "maxAnisotropy",
                                        "mipmapFilterMode",
                                        "mipmapLevelBias",
                                        "minMipmapLevelClamp",
                                        "maxMipmapLevelClamp",
                                        "disableTrilinearOptimization"};
  return Names;
}

ArrayRef<StringRef> bindsOfHelper() {
  static constexpr StringRef Names[] = {
      "bind",      "bindUnaligned", "bind2D", "bind2DUnaligned",
      "bindArray", "bindMipmaps",   "unbind"};
  return Names;
}

ArrayRef<StringRef> globalNamesOfHelper() {
  static constexpr StringRef Names[] = {
      HelperTexture, HelperSurface, HelperBase,      "BoundCudaFetched",
      GlobalPart,    UpdatePart,    "BoundCudaSlot", "BoundCudaSampler"};
  return Names;
}

static std::set<std::string> allParts() {
  std::set<std::string> Parts = {HelperSurface.str(), TypedPart.str(),
                                 GlobalPart.str(),    UpdatePart.str(),
                                 HelperBase.str(),    ArgumentsPart.str(),
                                 AxesPart.str(),      ContextsPart.str()};
  for (const ArrayRef<StringRef> Members : {bindsOfHelper(), rareFields()})
    for (const StringRef Member : Members)
      Parts.insert(Member.str());
  for (const Fetch &Next : fetches())
    Parts.insert(Next.Name);
  return Parts;
}

void HelperContents::merge(const HelperContents &Other) {
  Parts.insert(Other.Parts.begin(), Other.Parts.end());
  Macros.insert(Other.Macros.begin(), Other.Macros.end());
  IsPacked |= Other.IsPacked;
}

static llvm::json::Object sectionsOf(const HelperContents &Wanted) {
  auto HasAny = [&](std::initializer_list<const char *> Parts) {
    return llvm::any_of(
        Parts, [&](const char *Part) { return Wanted.Parts.contains(Part); });
  };
  llvm::json::Object Sections;
  for (const std::string &Part : Wanted.Parts)
    Sections[Part] = true;
  // An update serves globals, whose kernels take the texture's own type.
  const bool HasGlobals = HasAny({GlobalPart.data(), UpdatePart.data()});
  Sections[GlobalPart] = HasGlobals;
  Sections[TypedPart] = HasGlobals || HasAny({TypedPart.data()});
  // An unaligned bind calls the aligned one.
  Sections["bind"] = HasAny({"bind", "bindUnaligned"});
  Sections["bind2D"] = HasAny({"bind2D", "bind2DUnaligned"});
  Sections["unaligned"] = HasAny({"bindUnaligned", "bind2DUnaligned"});
  Sections["hasArrays"] = HasAny({"bindArray", "bindMipmaps"});
  Sections["driverFunction"] =
      HasAny({"bind", "bindUnaligned", ContextsPart.data()});
  Sections["base"] =
      HasAny({HelperBase.data()}) ? HelperBase.data() : "BoundCudaSampler";
  Sections["error"] = HasGlobals ? "failed(error)" : "error";
  Sections["packed"] = Wanted.IsPacked;
  Sections["macros"] = llvm::json::Array(Wanted.Macros);
  llvm::json::Array Fields, Fetches;
  for (const StringRef Field : rareFields())
    if (Wanted.Parts.contains(Field.str()))
      Fields.push_back(Field);
  for (const Fetch &Next : fetches())
    if (Wanted.Parts.contains(Next.Name))
      Fetches.push_back(llvm::json::Object{{"name", Next.Name},
                                           {"shape", Next.Shape},
                                           {"parameters", Next.Parameters},
                                           {"arguments", Next.Arguments}});
  Sections["hasFetches"] = !Fetches.empty();
  Sections["fields"] = std::move(Fields);
  Sections["fetches"] = std::move(Fetches);
  return Sections;
}

static std::string render(llvm::json::Object Sections) {
  llvm::BumpPtrAllocator Memory;
  llvm::StringSaver Saver(Memory);
  llvm::mustache::MustacheContext Context(Memory, Saver);
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  llvm::mustache::Template(embeddedText("lib/Runtime/bound_cuda_texture.h.in"),
                           Context)
      .render(std::move(Sections), OS);
  return Text;
}

static std::string checksumOf(StringRef Text) {
  return llvm::utohexstr(llvm::crc32(llvm::arrayRefFromStringRef(Text)),
                         /*LowerCase=*/true, 8);
}

bool matchesOwnChecksum(StringRef Text) {
  const StringRef Version =
      Text.split("namespace bound_cuda_").second.take_while(llvm::isHexDigit);
  if (Version.empty())
    return false;
  std::string Unstamped = llvm::join(llvm::split(Text, Version), "");
  std::erase(Unstamped, '\r');
  return checksumOf(Unstamped) == Version;
}

std::string helperText(const HelperContents &Wanted) {
  llvm::json::Object Sections = sectionsOf(Wanted);
  const std::string Version = checksumOf(render(Sections));
  Sections["version"] = Version;
  return render(std::move(Sections));
}

HelperContents contentsOfHelper(StringRef Text) {
  const std::set<std::string> Known = allParts();
  const Lexed Code(Text);
  HelperContents Found;
  for (const TokenId T : llvm::seq<TokenId>(Code.Tokens.size())) {
    const Directive &Around = Code.directiveOf(T);
    if (Around.Keyword == "undef" && Around.Argument == T)
      Found.Macros.insert(Code.text(T).str());
    else if (Around.Keyword == "pragma")
      Found.IsPacked |= Code.is(T, "pack");
    else if (Known.contains(Code.text(T).str()))
      Found.Parts.insert(Code.text(T).str());
  }
  return Found;
}

const std::set<std::string> &namesInHelper() {
  // The standard headers would fail on these, or undefine them.
  constexpr llvm::StringLiteral StandardNames =
      "abs calloc check count data fclose fflush first fopen fprintf fread "
      "free fwrite lock malloc max memcpy memset min perror printf puts ratio "
      "realloc remove rename second snprintf sprintf swap time type value "
      "vfprintf vprintf vsnprintf vsprintf";
  static const std::set<std::string> Names = [&] {
    std::set<std::string> Found;
    for (const StringRef Name : llvm::split(StandardNames, ' '))
      Found.insert(Name.str());
    const std::string Text = helperText({allParts()});
    const Lexed Code(Text);
    for (const TokenId T : llvm::seq<TokenId>(Code.Tokens.size())) {
      const StringRef Name = Code.text(T);
      // These may be macros of the system too, which the helper needs.
      const bool IsSystems =
          Name.starts_with("__") || Name.starts_with("BOUND_CUDA_") ||
          (Name.starts_with("cuda") && !Code.is(Code.next(T), "(")) ||
          isOneOf(Name, {"NULL", "stderr", "const", "size_t"});
      if (Code.isName(T) && Code.isCode(T) && !IsSystems)
        Found.insert(Name.str());
    }
    return Found;
  }();
  return Names;
}

} // namespace texmigrate
