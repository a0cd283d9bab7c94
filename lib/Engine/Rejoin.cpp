#include "Engine/Rejoin.h"
#include "Engine/Copies.h"
#include "Engine/DueTextures.h"
#include "Engine/Reopen.h"
#include "Macros/Fragments.h"
#include "Scan/ConvertedCode.h"
#include "Scan/Suppressions.h"
#include "Scan/Uses.h"

namespace texmigrate {

/// The converted textures for which a repeated header's macro also stands, if
/// the mention is what it stands for in one inclusion.
static std::set<std::string> siblingsAt(const Sources &All, const Survey &Found,
                                        const Texture &Of, Place Mention) {
  const Lexed &Code = All[Mention.File];
  const Directive *Macro = Code.macroAround(Mention.Token);
  std::set<std::string> Names;
  if (!Macro || Macro->Body != Macro->Tokens.Last)
    return Names;
  for (const Place At : All.macrosNamed(All.companions(Mention.File),
                                        Code.text(Macro->Argument)))
    for (const Texture &Other : Found.ConvertedTextures)
      if (const Lexed &Home = All[At.File];
          !Found.first(Other).IsOnDevice &&
          Home.is(Home.directiveOf(At.Token).Body, Other.Name))
        Names.insert(Other.Name);
  if (!Names.empty() && !Fragments(All, Found).addThoseSeeing(Of))
    Names.clear();
  return Names;
}

/// Gives each such reference its converted type, and returns the names of the
/// textures to plan again.
static std::set<std::string> rejoin(Editor &Edits, Workspace &Work,
                                    const ConvertOptions &Options) {
  const Sources &All = Edits.All;
  const Survey &Found = Work.survey();
  const bool TakesHelper = Options.Settings.Uses == Runtime::None;
  Suppressions Comments(Work.sources());
  std::set<std::string> Result;
  std::map<Place, bool> Types;
  std::set<Place> OfOthers;
  for (const auto &[Index, Of] : llvm::enumerate(Found.Textures)) {
    const Declaration &First = Found.first(Of);
    std::set<std::string> Names;
    for (const Place At : Work.textures().mentionsOf(Index)) {
      if (const Lexed &Code = All[At.File];
          Code.is(Code.next(At.Token), ".") &&
          Code.is(Code.next(Code.next(At.Token)), "object"))
        Names.insert(Of.Name);
      Names.merge(siblingsAt(All, Found, Of, At));
    }
    const bool Rejoins =
        !Names.empty() && !First.isMember() && !First.InMacro &&
        All.Files[First.File].Selected &&
        Options.Settings.strategyFor(Of.Name) != Strategy::Skip &&
        (Options.Only.empty() || llvm::is_contained(Options.Only, Of.Name)) &&
        !Comments.isSuppressed(First.place()) &&
        llvm::any_of(filesSeeing(All, Found, Of), [&](FileId File) {
          return TakesHelper ? isHelperHeader(All, File)
                             : llvm::any_of(All.Files.includes(File),
                                            [](const Include &Next) {
                                              return isShimHeader(Next.Name);
                                            });
        });
    for (const Place At : spellingsOf(Found, Of))
      if (Rejoins)
        Types[At] = Found.Types[First.Type].IsSurface;
      else
        OfOthers.insert(At);
    if (Rejoins) {
      Result.insert(Of.Name);
      Result.merge(Names);
    }
  }
  for (const auto &[At, IsSurface] : Types) {
    if (OfOthers.contains(At) || !All.Files[At.File].Editable)
      return {};
    Edits.replace(At, Twine(TakesHelper ? "BoundCuda" : "texshim::") +
                          (IsSurface ? "Surface" : "Texture"));
  }
  return Result;
}

static Expected<Conversion> convertAll(Workspace &Work,
                                       const ConvertOptions &Options,
                                       const std::set<std::string> &Rejoined) {
  return convertWithCopies(Work, Options,
                           [&](Workspace &Shown, const ConvertOptions &Asked) {
                             return convertWithReopened(Shown, Asked, Rejoined);
                           });
}

Expected<Conversion> convertWithRejoined(Workspace &Work,
                                         const ConvertOptions &Options) {
  Editor Edits(Work.sources());
  const std::set<std::string> Names =
      Options.Selects ? std::set<std::string>() : rejoin(Edits, Work, Options);
  if (Names.empty())
    return convertAll(Work, Options, {});
  std::vector<FileChange> Retyped;
  if (Error Failure = Edits.finish().moveInto(Retyped))
    return Failure;
  Project Input = Work.project();
  for (const FileChange &Next : Retyped)
    Input.Unsaved[Next.Path] = Next.after();
  Expected<std::unique_ptr<Workspace>> Shown =
      Workspace::open(std::move(Input));
  if (!Shown)
    return Shown.takeError();
  Expected<Conversion> Done = convertAll(**Shown, Options, Names);
  if (!Done)
    return Done;
  // One that was not planned again has no report.
  if (!llvm::all_of(Names, [&](StringRef Name) {
        return llvm::any_of(Done->Textures, [&](const TextureReport &Next) {
          return Next.Name == Name && Next.Takes != Form::Refused;
        });
      }))
    return convertAll(Work, Options, {});
  moveDiagnostics(Done->Diagnostics, Retyped, /*Forward=*/false);
  if (Error Failure = moveChangesBack(*Done, Retyped))
    return Failure;
  return Done;
}

} // namespace texmigrate
