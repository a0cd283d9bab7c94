// What the emitters share. There is one for each form, in a file of the form's
// name.
//
// A declaration or an argument list can hold several textures, so an emitter
// only says what it wants there. Declarations.cpp and Lists.cpp then make the
// edits.

#ifndef TEXMIGRATE_REWRITE_EMITTER_H
#define TEXMIGRATE_REWRITE_EMITTER_H

#include "Rewrite/Rewrite.h"

namespace texmigrate {

/// How one declarator of a texture changes, beyond its type's name.
struct Respelling {
  const Declaration *Declared;
  enum StorageChange { Keep, MakeStatic, ByLinkage } Storage = Keep;
  StringRef Specifiers = {}; ///< Such as `__device__ `.
  std::string Registration =
      {}; ///< A statement to follow it, which takes over its initializer.
  bool IsOwned = false;
};

/// What a parameter or argument list gains.
struct ListChange {
  bool AtFront = false, IsDeclaration = false, IsLaunch = false;
  struct Item {
    const Declaration *Rank; ///< Declarations are sorted.
    std::string Text;
    std::string Statement = {}; ///< One that has to come before the list's.
    std::string Setting = {};   ///< One that has to come before `SetBefore`.
    TokenId SetBefore = 0;
  };
  std::vector<Item> Items;
};

/// What a class that holds handles gains.
struct ClassChange {
  Threading::Holder Class;
  std::vector<ListChange::Item> Members, Parameters, Initializers;
  bool NamesTexture = false; ///< Its constructors get a handle by themselves.
};

struct Emitter : Rewritten {
  const Sources &All;
  const Survey &Found;
  const Config &Settings;
  std::vector<Respelling> Declarations = {};
  std::map<Place, ListChange> Lists = {}; ///< By the opening parenthesis.
  std::set<StringRef> StaticMembers = {};
  /// From a declaration's first token to the one before which it moves.
  std::map<Place, TokenId> MovedDeclarations = {};
  std::map<Place, LaunchSequence> Sequences = {}; ///< With their final names.
  struct {
    std::map<Place, ClassChange> Classes;
    /// The initializers, arguments, assignments and captures that they gain.
    std::map<Place, std::vector<ListChange::Item>> Constructors, Variables,
        Uses, Captures;
    std::map<Place, std::string> Qualifiers;
  } Holders = {};

  /// Or the helper, in output without the shim.
  void needShim(Place At) {
    Needs[Settings.Uses == Runtime::None ? ShimPart::Helper : ShimPart::Runtime]
        .insert(At);
  }
  /// Text that names the shim's types, with the helper's if it stands in.
  std::string inThisRuntime(std::string Text) const;
  /// One of the shim's functions, in parentheses if a macro of the project has
  /// its name.
  std::string shimFunction(FileId File, StringRef Qualified) const;
};

void emit(Emitter &Out, const Cluster &Of, const ParameterForm &Form);
void emit(Emitter &Out, const Cluster &Of, const GlobalForm &Form);
void emit(Emitter &Out, const Cluster &Of, const MemberForm &Form);
void emit(Emitter &Out, const Cluster &Of, const PlainForm &Form);
inline void emit(Emitter &, const Cluster &, const Left &) {}

void emitStaticMember(Emitter &Out, const Cluster &Of,
                      const Declaration &Declared);
void emitUpdate(Emitter &Out, const Update &After);
void emitSite(Emitter &Out, const Site &Next);

/// Makes fetches name the type that a plain handle no longer tells.
void emitFetchTypes(Emitter &Out, const Threading &Threads);
/// Passes the handle down. `AtLaunch` spells it for a launch.
void emitThreading(Emitter &Out, const Cluster &Of, const Threading &Threads,
                   function_ref<std::string(const Threading::List &)> AtLaunch);

/// Makes the edits that several textures without the shim share.
void finishPlainForms(Emitter &Out, const Selection &Chosen,
                      const Plan &Decided);
void emitHelperGlobal(Emitter &Out, const Cluster &Of, const GlobalForm &Form);
/// Returns whether the site's file has to include the helper.
bool emitHelperSite(Emitter &Out, const Site &Next);
/// Adds the parts of the helper that depend on all the code that sees it.
void completeHelper(Emitter &Out, const Plan &Decided);
void rewriteDeclarations(Emitter &Out);
/// `Last` ends the declaration's last declarator.
void addAfterDeclaration(Emitter &Out, Place Head, TokenId Last,
                         const Twine &Statement);
void markExternCopies(Emitter &Out, const Selection &Chosen,
                      const Plan &Decided);
void rewriteLists(Emitter &Out);
/// Joins what one texture needs of a launch with what the others do.
void addSequence(Emitter &Out, Place Start, const LaunchSequence &Sequence);
/// These take the edits in the moved text along, so they come after all others.
void sequenceLaunches(Emitter &Out);
void moveDeclarations(Emitter &Out);
void emitHolders(Emitter &Out, const Cluster &Of, const Threading &Threads,
                 function_ref<std::string(const Threading::List &)> ItemFor);
void rewriteHolders(Emitter &Out);
/// Gives other platforms their own copy of each edited line that they compile
/// too.
void keepForOtherPlatforms(Emitter &Out);

/// The type as it reads after the conversion.
std::string convertedType(const Lexed &Code, const TypeUse &Type);

/// `__device__ __constant__ ` or `__device__ `.
StringRef deviceSpecifiers(GlobalMemory Memory);

} // namespace texmigrate

#endif
