#include "Scan/ConvertedCode.h"
#include "Scan/Uses.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

bool isHelperHeader(const Sources &All, FileId File) {
  return llvm::sys::path::filename(All.Files[File].Path) ==
         "bound_cuda_texture.h";
}

bool isRuntimeHeader(const Sources &All, FileId File) {
  return isShimHeader(All.Files[File].Path) || isHelperHeader(All, File);
}

std::vector<FileId> ownFilesSeeing(const Sources &All, const Survey &Found,
                                   const Texture &Of) {
  std::vector<FileId> Files = filesSeeing(All, Found, Of);
  llvm::erase_if(Files,
                 [&](FileId File) { return isRuntimeHeader(All, File); });
  return Files;
}

std::vector<Place> findUnmarkedTypes(const Sources &All,
                                     ArrayRef<FileId> WithUsing) {
  std::vector<Place> Types;
  auto AddAround = [&](FileId File, std::initializer_list<StringRef> Names) {
    for (const StringRef Name : Names) {
      std::vector<Place> Uses = All.occurrences(All.companions(File), Name);
      llvm::erase_if(Uses,
                     [&](Place At) { return isRuntimeHeader(All, At.File); });
      if (llvm::any_of(Uses, [&](Place At) {
            return All[At.File].isAny(All[At.File].prev(At.Token),
                                      {"struct", "class"});
          }))
        continue;
      llvm::copy_if(Uses, std::back_inserter(Types), [&](Place At) {
        const Lexed &Code = All[At.File];
        return Code.isCode(At.Token) && !Code.isMemberOrQualified(At.Token) &&
               Code.is(Code.next(At.Token), "<");
      });
    }
  };
  for (const FileId File : WithUsing)
    if (!isRuntimeHeader(All, File))
      AddAround(File, {"Texture", "Surface"});
  for (const FileId File : llvm::seq(All.Files.size()))
    if (isHelperHeader(All, File))
      AddAround(File, {"BoundCudaTexture", "BoundCudaSurface"});
  sortUnique(Types);
  return Types;
}

bool takesHelper(const Sources &All, const Survey &Found, const TypeUse &Type) {
  if (Type.Aliases.empty())
    return All.text(Type.At).starts_with("BoundCuda");
  return takesHelper(All, Found,
                     Found.Types[Found.Aliases[Type.Aliases.front()].Type]);
}

TokenRange withOwner(const Lexed &Code, TokenRange Type) {
  const TokenId Open = Code.prev(Type.First), Owner = Code.prev(Open);
  if (!Code.is(Open, "<") || !Code.is(Owner, "Owned"))
    return Type;
  const TokenRange Whole{Code.qualifiedStart(Owner), Code.closingAngle(Open)};
  return Whole.Last &&
                 llvm::any_of(
                     llvm::seq(Code.statementStart(Owner), Owner),
                     [&](TokenId T) { return Code.is(T, "thread_local"); })
             ? Whole
             : Type;
}

TokenId registrationOf(const Sources &All, const Declaration &Declared,
                       StringRef Macro) {
  const Lexed &Code = All[Declared.File];
  const ArrayRef<TokenId> Uses = All.occurrences(Declared.File, Macro);
  for (const TokenId T :
       llvm::make_range(llvm::upper_bound(Uses, Declared.Last), Uses.end()))
    if (const std::optional<CallSyntax> List = callAfter(Code, T);
        List && Code.next(List->Open) != List->Close &&
        Code.spell(Code.items(List->Open, List->Close).front()) ==
            Code.spell(Declared.Name) &&
        Code[T].Scope == Code[Declared.Head].Scope &&
        Code.isWithinBranch(Code[T].Branch, Code[Declared.Name.First].Branch))
      return T;
  return 0;
}

bool isUpdate(const Lexed &Code, TokenId Callee) {
  return Code.is(Callee, "updateBoundCudaGlobal") ||
         (Code.is(Callee, "update") &&
          Code.is(Code.qualifierOf(Callee), "texshim"));
}

StringRef functionForMember(const Lexed &Code, TokenId Member) {
  if (!Code.isAny(Code.prev(Member), {".", "->"}) ||
      !Code.is(Code.next(Member), "("))
    return "";
  return llvm::StringSwitch<StringRef>(Code.text(Member))
      .Cases({"bind", "bindUnaligned"}, "cudaBindTexture")
      .Cases({"bind2D", "bind2DUnaligned"}, "cudaBindTexture2D")
      .Case("bindArray", "cudaBindTextureToArray")
      .Case("bindMipmaps", "cudaBindTextureToMipmappedArray")
      .Case("bindSurface", "cudaBindSurfaceToArray")
      .Case("unbind", "cudaUnbindTexture")
      .Default("");
}

} // namespace texmigrate
