#include "Server/Features.h"
#include "Output/Summary.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace texmigrate {

static Expected<std::unique_ptr<Workspace>>
openPath(const Reach &Wanted, bool Converting, UnsavedFiles Unsaved) {
  Expected<Project> Input = openProject({.Paths = {Wanted.Folder},
                                         .Converting = Converting,
                                         .Jobs = Converting ? 0U : 1U,
                                         .Unsaved = std::move(Unsaved),
                                         .Context = Wanted.Context});
  return Input ? Workspace::open(std::move(*Input)) : Input.takeError();
}

Diagnosis diagnoseFile(StringRef Path, UnsavedFiles Unsaved) {
  Expected<std::unique_ptr<Workspace>> Work =
      openPath({Path.str()}, /*Converting=*/false, std::move(Unsaved));
  Expected<std::vector<Diagnostic>> Findings =
      Work ? (*Work)->findings() : Work.takeError();
  // A broken config file, say. Silence would pass for a clean file.
  if (!Findings)
    return {{{code::Unsupported, Severity::Warning,
              "texmigrate cannot check this file: " +
                  toString(Findings.takeError()),
              Path.str()}}};
  Diagnosis Result{std::move(*Findings)};
  const Tree &Files = (*Work)->sources().Files;
  for (const FileId File : llvm::seq(Files.size()))
    Result.Read.push_back(Files[File].Path);
  return Result;
}

/// A folder's time changes when a file in it comes or goes.
bool WorkspaceCache::hasChangedOnDisk() const {
  const Tree &Files = Kept->sources().Files;
  llvm::StringSet<> Folders;
  auto IsWalked = [&](StringRef Folder) {
    return isWithin(Folder, Kept->project().extent()) ||
           llvm::any_of(Covered.Context,
                        [&](StringRef Root) { return isWithin(Folder, Root); });
  };
  auto HasChanged = [&](StringRef Path) {
    llvm::sys::fs::file_status Status;
    return !Kept->project().Unsaved.contains(Path) &&
           (llvm::sys::fs::status(Path, Status) ||
            Status.getLastModificationTime() >= Started);
  };
  return llvm::any_of(Covered.Context, HasChanged) ||
         llvm::any_of(llvm::seq(Files.size()), [&](FileId File) {
           const StringRef Path = Files[File].Path;
           for (StringRef Folder = llvm::sys::path::parent_path(Path);
                IsWalked(Folder) && Folders.insert(Folder).second;
                Folder = llvm::sys::path::parent_path(Folder))
             if (HasChanged(Folder))
               return true;
           return (Files[File].Kind < FileKind::Build ||
                   Path.ends_with(ConfigFileName) || Path.ends_with(".json")) &&
                  HasChanged(Path);
         });
}

Expected<Workspace &> WorkspaceCache::get(const Reach &Wanted,
                                          UnsavedFiles Unsaved) {
  if (Kept && Wanted == Covered && Unsaved == Kept->project().Unsaved &&
      !hasChangedOnDisk())
    return *Kept;
  Kept.reset();
  Covered = Wanted;
  // File times come from a coarser clock.
  Started = std::chrono::system_clock::now() - std::chrono::milliseconds(20);
  if (Error Failure = openPath(Wanted, /*Converting=*/true, std::move(Unsaved))
                          .moveInto(Kept))
    return Failure;
  return *Kept;
}

/// The textures that are declared or named between two offsets.
static std::vector<unsigned> texturesAt(Workspace &Work, FileId File,
                                        size_t Begin, size_t End) {
  Sources &All = Work.sources();
  const Survey &Found = Work.survey();
  auto IsHere = [&](Place At) {
    return At.File == File && All.offset(At) <= End &&
           All[File].end(At.Token) >= Begin;
  };
  std::vector<unsigned> Result;
  for (const auto &[Index, Next] : llvm::enumerate(Found.Textures))
    if (llvm::any_of(Work.textures().mentionsOf(Index), IsHere) ||
        llvm::any_of(Next.Declarations, [&](unsigned I) {
          return IsHere(Found.Declarations[I].place());
        }))
      Result.push_back(Index);
  return Result;
}

static ConvertOptions optionsFor(Workspace &Work,
                                 std::function<bool(Place)> Selects) {
  return {{Work.project().Settings, std::move(Selects), nullptr}};
}

static const TextureReport *reportOn(Workspace &Work, const Conversion &Done,
                                     const Texture &Of) {
  const std::string Where =
      Work.sources().describe(Work.survey().first(Of).place());
  const auto Found = llvm::find_if(Done.Textures, [&](const TextureReport &R) {
    return R.Name == Of.Name && R.Where == Where;
  });
  return Found == Done.Textures.end() ? nullptr : &*Found;
}

static std::string companionsOf(const Conversion &Done,
                                const TextureReport *Main) {
  SmallVector<std::string> Names;
  for (const TextureReport &Other : Done.Textures)
    if (&Other != Main)
      Names.push_back("'" + Other.Name + "'");
  if (Names.size() > 4) {
    Names[3] = std::to_string(Names.size() - 3) + " more";
    Names.truncate(4);
  }
  return Names.empty() ? ""
                       : ", with " + llvm::join(Names, ", ") +
                             " (sharing a typedef, macro or wrapper)";
}

static void addAction(std::vector<Action> &Actions, std::string Title,
                      std::vector<FileChange> Changes) {
  Actions.push_back({std::move(Title), Actions.empty(),
                     [Changes = std::move(Changes)] { return Changes; }});
}

static void addTextureActions(Workspace &Work, const Texture &Of,
                              bool ForTitles, std::vector<Action> &Actions) {
  const Place Declared = Work.survey().first(Of).place();
  std::set<std::string> Offered;
  for (const auto &[How, With] : {std::pair(Strategy::Auto, Runtime::Shim),
                                  {Strategy::Global, Runtime::Shim},
                                  {Strategy::Auto, Runtime::None}}) {
    ConvertOptions Options =
        optionsFor(Work, [=](Place At) { return At == Declared; });
    Options.Settings.Textures[Of.Name] = How;
    Options.Settings.Uses = With;
    Options.Checks = !ForTitles;
    std::optional<Conversion> Done =
        llvm::expectedToOptional(Work.convert(Options));
    const TextureReport *Report = Done ? reportOn(Work, *Done, Of) : nullptr;
    if (!Report || Report->Takes == Form::Refused)
      continue;
    const std::string Target =
        Report->WithoutShim                ? "plain CUDA, without the shim"
        : Report->Takes == Form::Parameter ? "a kernel parameter"
        : Report->Takes == Form::Global    ? "a __device__ global"
                                           : "a member that holds an object";
    if (Offered.insert(Target).second)
      addAction(Actions,
                "Convert '" + Of.Name + "' to " + Target +
                    companionsOf(*Done, Report),
                std::move(Done->Changes));
  }
}

static FileChange suppression(Workspace &Work, FileId File, size_t Offset) {
  const StringRef Text = Work.sources().Files.text(File);
  const SourceFile &Source = Work.sources().Files[File];
  const StringRef Line =
      Text.take_front(nextLineStart(Text, Offset)).rtrim("\r\n");
  const bool IsContinued = Line.ends_with("\\");
  const std::string Comment =
      IsContinued ? "/* texmigrate: ignore */ "
      : Source.Kind == FileKind::Script || Source.IsTemplate
          ? "  # texmigrate: ignore"
          : " // texmigrate: ignore";
  return {Source.Path,
          Text.str(),
          {{unsigned(Line.size() - size_t(IsContinued)), 0, Comment}}};
}

std::vector<Action> actionsAt(Workspace &Work, StringRef Path, size_t Begin,
                              size_t End, bool ForTitles) {
  Sources &All = Work.sources();
  const std::optional<FileId> Known = All.Files.find(Path);
  if (!Known)
    return {};
  const FileId File = *Known;
  const StringRef Text = All.Files.text(File);
  const size_t First = lineStart(Text, Begin),
               Last = std::max(First + 1,
                               nextLineStart(Text, End - size_t(End > Begin))) -
                      1;
  const std::vector<Diagnostic> Findings =
      diagnoseFile(Path, Work.project().Unsaved).Findings;
  const auto Finding = llvm::find_if(Findings, [&](const Diagnostic &D) {
    return D.Offset >= First && D.Offset <= Last;
  });

  std::vector<Action> Result;
  std::vector<unsigned> Textures = texturesAt(Work, File, Begin, End);
  if (Textures.empty())
    Textures = texturesAt(Work, File, First + 1, Last);
  for (const unsigned Index : ArrayRef(Textures).take_front(3))
    addTextureActions(Work, Work.survey().Textures[Index], ForTitles, Result);
  if (Textures.empty() && Finding == Findings.end())
    return Result;
  if (Textures.empty()) {
    auto IsHere = [&](Place At) {
      return At.File == File && All.offset(At) >= First &&
             All.offset(At) <= Last;
    };
    if (std::optional<Conversion> Done =
            llvm::expectedToOptional(Work.convert(optionsFor(Work, IsHere)));
        Done && !Done->Changes.empty())
      addAction(Result, "Convert this code" + companionsOf(*Done, nullptr),
                std::move(Done->Changes));
  }

  auto Later = [&Work](std::function<bool(Place)> Selects) {
    return [&Work, Selects = std::move(
                       Selects)]() -> Expected<std::vector<FileChange>> {
      Expected<Conversion> Done = Work.convert(optionsFor(Work, Selects));
      if (!Done)
        return Done.takeError();
      return std::move(Done->Changes);
    };
  };
  if (isCFamily(All.Files[File].Kind) && !All.Files[File].IsTemplate) {
    Result.push_back({"Convert all texture references in this file", false,
                      Later([File](Place At) { return At.File == File; }),
                      /*IsSlow=*/true});
    Result.push_back({"Convert all texture references in the workspace", false,
                      Later(nullptr), /*IsSlow=*/true});
  }
  if (Finding != Findings.end())
    Result.push_back({"Suppress texmigrate's findings on this line", false,
                      [Change = suppression(Work, File, Finding->Offset)] {
                        return std::vector{Change};
                      }});
  return Result;
}

std::optional<Hover> hoverAt(Workspace &Work, StringRef Path, size_t Offset) {
  Sources &All = Work.sources();
  const std::optional<FileId> File = All.Files.find(Path);
  if (!File)
    return std::nullopt;
  const Lexed &Code = All[*File];
  const TokenId Under = Code.tokenAt(Offset);
  std::vector<unsigned> Textures = texturesAt(Work, *File, Offset, Offset);
  if (Textures.empty() && findApi(Code.text(Under)))
    Textures =
        texturesAt(Work, *File, Offset, nextLineStart(Code.Source, Offset) - 1);
  if (Textures.empty())
    return std::nullopt;
  const Texture &Of = Work.survey().Textures[Textures.front()];
  Expected<Conversion> Done = Work.convert(
      optionsFor(Work, [Declared = Work.survey().first(Of).place()](Place At) {
        return At == Declared;
      }));
  const TextureReport *Report = Done ? reportOn(Work, *Done, Of) : nullptr;
  std::string Text = "Texture reference '" + Of.Name + "'. ";
  if (!Done)
    Text += "It cannot be converted: " + toString(Done.takeError());
  else if (!Report)
    Text += "It is left as it is: only CUDA 11 compiles it, or it is excluded";
  else if (Report->Takes == Form::Refused)
    Text +=
        "It cannot be converted" +
        (Done->Diagnostics.empty() ? ""
                                   : ": " + Done->Diagnostics.front().Message);
  else
    Text += "Form: " + describeForm(*Report) +
            (Report->Takes == Form::Parameter
                 ? ", because every use and every launch can be edited"
                 : "");
  return Hover{Text + ".", Code[Under].Offset, Code.end(Under)};
}

} // namespace texmigrate
