#include "Scan/LegacyApi.h"
#include "Syntax/Lexed.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringMap.h"

namespace texmigrate {

static llvm::StringMap<Api> makeTable() {
  llvm::StringMap<Api> Table = {
      {"texture", {ApiKind::Template, "texshim::Texture"}},
      {"surface", {ApiKind::Template, "texshim::Surface"}},
      {"textureReference", {ApiKind::Struct, "texshim::TextureReference"}},
      {"surfaceReference", {ApiKind::Struct, "texshim::SurfaceReference"}},
      {"cudaBindTexture", {ApiKind::Call, "texshim::bindTexture", 1, 3}},
      {"cudaBindTexture2D", {ApiKind::Call, "texshim::bindTexture2D", 1, 6}},
      {"cudaBindTextureToArray",
       {ApiKind::Call, "texshim::bindTextureToArray", 0, 2}},
      {"cudaBindTextureToMipmappedArray",
       {ApiKind::Call, "texshim::bindTextureToMipmappedArray", 0, 2}},
      {"cudaBindSurfaceToArray",
       {ApiKind::Call, "texshim::bindSurfaceToArray", 0, 2}},
      {"cudaUnbindTexture", {ApiKind::Call, "texshim::unbindTexture", 0, 1}},
      {"cudaGetTextureAlignmentOffset",
       {ApiKind::Call, "texshim::getTextureAlignmentOffset", 1, 2}},
      {"cudaGetTextureReference",
       {ApiKind::Call, "texshim::getTextureReference", 1, 2}},
      {"cudaGetSurfaceReference",
       {ApiKind::Call, "texshim::getSurfaceReference", 1, 2}},
      {"cuda_texture_types", {ApiKind::Header, "cuda_runtime"}},
      {"cuda_surface_types", {ApiKind::Header, "cuda_runtime"}},
      {"texture_fetch_functions", {ApiKind::Header, "cuda_runtime"}},
      {"surface_functions", {ApiKind::Header, "cuda_runtime"}},
      {"get_texref", {ApiKind::ForeignLookup}},
      {"get_surfref", {ApiKind::ForeignLookup}},
      {"tex1Dfetch", {ApiKind::TextureFetch, "", 0, 2}},
      {"tex2Dgather", {ApiKind::TextureFetch, "", 0, 3}},
  };
  const std::pair<std::string, unsigned> CoordinatesOfShape[] = {
      {"1D", 1},
      {"2D", 2},
      {"3D", 3},
      {"1DLayered", 2},
      {"2DLayered", 3},
      {"Cubemap", 3},
      {"CubemapLayered", 4}};
  for (const auto &[Shape, Coordinates] : CoordinatesOfShape) {
    Table["tex" + Shape] = {ApiKind::TextureFetch, "", 0, Coordinates + 1};
    Table["tex" + Shape + "Lod"] = {ApiKind::TextureFetch, "", 0,
                                    Coordinates + 2};
    Table["tex" + Shape + "Grad"] = {ApiKind::TextureFetch, "", 0,
                                     Coordinates + 3};
    Table["surf" + Shape + "read"] = {ApiKind::SurfaceAccess, "", 1};
    Table["surf" + Shape + "write"] = {ApiKind::SurfaceAccess, "", 1};
  }
  auto AddDriverCall = [&](const std::string &Name) {
    Table["cu" + Name] = {ApiKind::DriverCall, "texshim" + Name};
  };
  for (const char *Name :
       {"ModuleGetTexRef", "ModuleGetSurfRef", "ParamSetTexRef", "TexRefCreate",
        "TexRefDestroy", "TexRefSetAddress2D", "SurfRefSetArray",
        "SurfRefGetArray"})
    AddDriverCall(Name);
  for (const std::string Property :
       {"Address", "Array", "MipmappedArray", "Format", "AddressMode",
        "FilterMode", "MipmapFilterMode", "MipmapLevelBias", "MipmapLevelClamp",
        "MaxAnisotropy", "BorderColor", "Flags"}) {
    AddDriverCall("TexRefSet" + Property);
    AddDriverCall("TexRefGet" + Property);
  }
  return Table;
}

static const llvm::StringMap<Api> &table() {
  static const llvm::StringMap<Api> Table = makeTable();
  return Table;
}

const Api *findApi(StringRef Name) {
  const auto Found = table().find(Name);
  return Found == table().end() ? nullptr : &Found->second;
}

std::vector<StringRef> removedFunctions() {
  std::vector<StringRef> Result;
  for (const auto &[Name, Entry] : table())
    if (Entry.Kind == ApiKind::Call || Entry.Kind == ApiKind::DriverCall)
      Result.push_back(Name);
  return Result;
}

ArrayRef<StringRef> samplerFields() {
  static constexpr StringRef Names[] = {
      "normalized",          "filterMode",
      "addressMode",         "sRGB",
      "maxAnisotropy",       "mipmapFilterMode",
      "mipmapLevelBias",     "minMipmapLevelClamp",
      "maxMipmapLevelClamp", "disableTrilinearOptimization"};
  return Names;
}

/// Every name in the table holds one of: xtu, urf, xRe, xre, x1D, x2D, x3D,
/// xCu. Written without branches, so that the compiler tests many bytes at
/// once.
static bool startsClue(const char *At) {
  const unsigned char A = At[0], B = At[1], C = At[2];
  const int AfterX = ((int(B == 't') | int(B == 'C')) & int(C == 'u')) |
                     (int((B | 32) == 'r') & int(C == 'e')) |
                     (int(B <= '3') & int(C == 'D'));
  return (int(A == 'x') & AfterX) |
         (int(A == 'u') & int(B == 'r') & int(C == 'f'));
}

/// `texture` and `surface` are common words. As a template's name they are
/// followed by `<`, or end a macro.
static bool mayBeTemplate(StringRef Before, StringRef After) {
  constexpr size_t Reach = 2000;
  After = After.take_front(Reach);
  Before = Before.take_back(Reach);
  const StringRef OnLine = After.ltrim(" \t\r");
  if ((OnLine.empty() || OnLine.starts_with("\n") ||
       OnLine.starts_with("//")) &&
      Before.substr(Before.rfind('\n') + 1).ltrim().starts_with("#"))
    return true;
  for (After = After.ltrim();
       After.starts_with("//") || After.starts_with("#");)
    After = After.split('\n').second.ltrim();
  return After.starts_with("<") || After.starts_with("&lt;") ||
         After.starts_with("/*") || After.starts_with("\\");
}

/// Looks at the word around `At`, and moves `At` to its end.
static bool isMention(StringRef Text, size_t &At) {
  size_t Start = At;
  while (Start && clang::isAsciiIdentifierContinue(Text[Start - 1]))
    --Start;
  while (At < Text.size() && clang::isAsciiIdentifierContinue(Text[At]))
    ++At;
  const StringRef Word = Text.slice(Start, At), Before = Text.take_front(Start);
  if (Before.ends_with("texshim::") || Word.starts_with("texshim"))
    return true;
  // In a string, a word can follow an escape such as \n.
  const Api *Found = findApi(Before.ends_with("\\") ? Word.drop_front() : Word);
  // As in `GPU(BindTexture)`, where a macro may paste the start on.
  if (!Found)
    return Before.take_back(80).rtrim().ends_with("(") &&
           (findApi("cu" + Word.str()) || findApi("cuda" + Word.str()));
  return Found->Kind != ApiKind::Template ||
         mayBeTemplate(Before, Text.substr(At));
}

bool mayMentionApi(StringRef Text) {
  if (Text.take_front(4).contains('\0')) {
    std::string Narrow = Text.str();
    std::erase(Narrow, '\0');
    return mayMentionApi(Narrow);
  }
  if (const std::optional<std::string> Joined = joinSplitWords(Text))
    return mayMentionApi(*Joined);
  constexpr size_t Block = 64;
  for (size_t At = 0; At + 2 < Text.size();) {
    const size_t End = std::min(At + Block, Text.size() - 2);
    unsigned char Any = End != At + Block;
    if (!Any)
      for (size_t I = 0; I < Block; ++I)
        Any |= startsClue(Text.data() + At + I);
    for (; Any && At < End; ++At)
      if (startsClue(Text.data() + At) && isMention(Text, At))
        return true;
    At = std::max(At, End);
  }
  return false;
}

} // namespace texmigrate
