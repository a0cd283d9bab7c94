// Every use of texture references in a tree, found from raw tokens alone.
//
// This is all that `check` needs. It sees every #if branch and macro body, and
// does not depend on headers, flags or code that compiles. Code for other
// platforms is left out.

#ifndef TEXMIGRATE_SCAN_SURVEY_H
#define TEXMIGRATE_SCAN_SURVEY_H

#include "Scan/LegacyApi.h"
#include "Scan/Platforms.h"
#include "Scan/Specifiers.h"
#include "Scan/VersionGuards.h"
#include "Support/Why.h"

namespace texmigrate {

/// A removed name, or an alias of a texture type, at one place.
struct Site {
  Place At;
  const Api *Name; ///< Null for an alias.
  bool OnlyForOldCuda = false;
  /// The project has a function or macro of this name too.
  bool MayBeOwn = false;

  bool is(ApiKind Kind) const { return Name && Name->Kind == Kind; }
};

/// One spelling of a texture type: `texture<...>`, its texshim counterpart, or
/// an alias of either.
struct TypeUse {
  Place At;         ///< The template's or the alias's name.
  TokenRange Whole; ///< With qualifiers and arguments.
  bool IsSurface = false, Converted = false, OnlyForOldCuda = false;
  SmallVector<unsigned, 1>
      Aliases; ///< The definitions that the name may refer to.
};

/// A typedef, alias declaration or macro that stands for a texture type.
struct Alias {
  Place Name;
  unsigned Type; ///< The TypeUse that it is defined as.
  bool IsExtern = false,
       IsStatic = false; ///< A macro can hold these words too.
};

enum class Storage { Global, ThreadLocal, Member, StaticMember };

/// One declarator of a texture variable or member.
struct Declaration : Specifiers {
  unsigned Type = 0;
  FileId File = 0;
  TokenId Head = 0;      ///< The statement's first specifier.
  TokenId Separator = 0; ///< The comma before it, if it is not the first.
  TokenRange Name; ///< Qualified, pasted or made by a macro, as it is spelled.
  TokenRange Initializer, Arguments;
  TokenId Last = 0; ///< Of the declarator.
  std::string Identifier, Namespace;
  Storage Lives = Storage::Global;
  bool IsArray = false;
  bool InMacro =
      false; ///< Or named by one: then it can stand for many variables.

  Place place() const { return {File, Name.Last}; }
  bool isMember() const {
    return Lives == Storage::Member || Lives == Storage::StaticMember;
  }
  bool mayDefine() const { return !IsExtern || StorageVaries || Initializer; }
};

/// A parameter, local variable or function whose type is a texture.
struct TypedName {
  Place At;
  unsigned Type;
  bool IsCopy; ///< Neither a pointer nor a reference.
};

/// The declarations that name one texture: in several branches, or `extern` and
/// defined.
struct Texture {
  std::string Name;
  SmallVector<unsigned, 1> Declarations;
};

struct Survey {
  std::unique_ptr<VersionGuards> Guards;
  std::unique_ptr<Platforms> Others;
  std::vector<Site> Sites;
  std::vector<TypeUse> Types;
  std::vector<Alias> Aliases;
  std::vector<Declaration> Declarations; ///< Of converted textures too.
  std::vector<TypedName> TypedNames;
  std::vector<Texture> Textures; ///< Those not yet converted.
  std::vector<Texture> ConvertedTextures;
  /// The uses of types that no rewrite can handle.
  std::map<Place, Why> Obstacles;
  bool HasDriverCalls = false;
  std::vector<Place> Fetches; ///< On textures of any kind.

  /// In text that is not C++: scripts, strings, inline PTX and UTF-16 files.
  std::vector<Diagnostic> Foreign;
  struct Lookup {
    std::string Name; ///< Empty if it is computed.
    StringRef Code;
    std::string Where;
  };
  std::vector<Lookup> Lookups; ///< Textures that such text refers to.
  /// The same for scripts that import the shim, and so can bind a global.
  std::set<std::string> BoundByScripts;
  /// A driver API host may load a module that keeps its references.
  bool LoadsReferences = false;

  bool mayBeBoundByScript(const std::string &Name, bool InModule) const {
    return BoundByScripts.contains(Name) ||
           (InModule && BoundByScripts.contains(""));
  }

  const Declaration &first(const Texture &Of) const {
    return Declarations[Of.Declarations.front()];
  }
  auto declarationsOf(const Texture &Of) const {
    return llvm::map_range(Of.Declarations,
                           [this](unsigned Index) -> const Declaration & {
                             return Declarations[Index];
                           });
  }
  bool mayBeExtern(const Texture &Of) const {
    return llvm::any_of(declarationsOf(Of),
                        [](const Declaration &D) { return D.IsExtern; });
  }
  bool isConverted(const Declaration &Of) const {
    return Types[Of.Type].Converted;
  }
};

Survey surveyTree(Sources &All);

} // namespace texmigrate

#endif
