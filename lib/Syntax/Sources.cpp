#include "Syntax/Sources.h"
#include "Support/Limits.h"
#include "Support/Parallel.h"
#include "Support/Paths.h"
#include "Syntax/UnitView.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/xxhash.h"

namespace texmigrate {

/// A file that is wanted again and again keeps its tokens, which bounds the
/// time that releasing them can cost.
constexpr unsigned MostReleases = 24;

/// Indexing a file's names takes about as long as this many searches.
constexpr unsigned MostSearches = 24;

Sources::Sources(Tree &Files, size_t TokenBytes)
    : Files(Files), MostKeptBytes(TokenBytes) {}
Sources::~Sources() = default;

Sources::Entry &Sources::entry(FileId File) const {
  if (File >= Words.size()) {
    Entries.resize(Files.size());
    Words.resize(Files.size());
    IsInDefiners.resize(Files.size());
  }
  return Entries[File];
}

const Lexed &Sources::operator[](FileId File) const {
  Entry &Known = entry(File);
  if (!Known.LastUse)
    keep(File);
  Known.LastUse = ++Uses;
  return *Known.Code;
}

void Sources::keep(FileId File) const {
  // Within this margin, a large project whose files are searched in turn still
  // fits. Without it, each would be released just before its turn.
  if (KeptBytes > MostKeptBytes / 4 * 7)
    releaseOldTokens();
  Entry &Known = entry(File);
  if (!Known.Code)
    Known.Code = std::make_unique<Lexed>(Files.text(File));
  if (Known.Releases == MostReleases)
    return;
  Kept.push_back(File);
  KeptBytes += Known.Code->Tokens.bytes();
}

void Sources::releaseOldTokens() const {
  llvm::sort(Kept, [&](FileId A, FileId B) {
    return entry(A).LastUse > entry(B).LastUse;
  });
  // The file that was used last is likely to be in use still.
  while (KeptBytes > MostKeptBytes && Kept.size() > 1) {
    Entry &Oldest = entry(Kept.back());
    Kept.pop_back();
    KeptBytes -= Oldest.Code->Tokens.bytes();
    Oldest.Code->Tokens.release();
    Oldest.LastUse = 0;
    ++Oldest.Releases;
  }
}

void Sources::lex(ArrayRef<FileId> Wanted) const {
  const auto Missing = llvm::to_vector(llvm::make_filter_range(
      Wanted, [&](FileId F) { return !entry(F).Code; }));
  if (Missing.size() < 2)
    return;
  forEachIndex(Missing.size(), Files.project().Jobs, [&](size_t I) {
    entry(Missing[I]).Code = std::make_unique<Lexed>(Files.text(Missing[I]));
  });
  for (const FileId File : Missing)
    std::ignore = (*this)[File];
}

void Sources::index(ArrayRef<FileId> Wanted) const {
  const auto Missing = llvm::to_vector(llvm::make_filter_range(
      Wanted, [&](FileId F) { return F >= Words.size() || !Words[F]; }));
  // The threads must not make the tables grow.
  if (!Missing.empty())
    entry(*llvm::max_element(Missing));
  if (Missing.size() > 16)
    forEachIndex(Missing.size(), Files.project().Jobs,
                 [&](size_t I) { std::ignore = words(Missing[I]); });
}

static void forEachMacroName(StringRef Text,
                             function_ref<void(StringRef)> Visit) {
  forEachDirectiveLine(Text, [&](size_t, StringRef Keyword, StringRef Rest) {
    if (Keyword == "define")
      Visit(Rest.take_until([](char C) {
        return C == '(' || C == '/' || C == '\\' || clang::isWhitespace(C);
      }));
  });
}

static uint32_t hashOfMacro(StringRef Name) { return llvm::xxh3_64bits(Name); }

void Sources::readWords(FileId File) const {
  Entry &Known = entry(File);
  Files.peek(File, [&](StringRef Text) {
    Words[File].emplace(Text);
    forEachMacroName(Text, [&](StringRef Name) {
      Known.MacroHashes.push_back(hashOfMacro(Name));
    });
  });
}

bool Sources::mayMention(FileId File, StringRef Word) const {
  return words(File).mayHold(WordSet::hashesOf(Word));
}

bool Sources::hasPastes(FileId File) const { return words(File).HasPastes; }

bool Sources::hasLaunches(FileId File) const { return words(File).HasLaunches; }

ArrayRef<FileId> Sources::allText() const {
  if (AllText)
    return *AllText;
  std::vector<FileId> &Result = AllText.emplace();
  llvm::copy_if(llvm::seq(Files.size()), std::back_inserter(Result),
                [&](FileId F) { return Files[F].Kind < FileKind::Build; });
  index(Result);
  llvm::copy_if(Result, std::back_inserter(WithMangledNames),
                [&](FileId F) { return words(F).HasMangledNames; });
  return Result;
}

std::vector<FileId> Sources::filesMentioning(StringRef Word) const {
  const auto [Known, IsNew] = Mentioning.try_emplace(Word);
  if (IsNew)
    llvm::copy_if(allText(), std::back_inserter(Known->second),
                  [&, Wanted = WordSet::hashesOf(Word)](FileId F) {
                    return words(F).mayHold(Wanted);
                  });
  return Known->second;
}

ArrayRef<FileId> Sources::filesWithMangledNames() const {
  std::ignore = allText();
  return WithMangledNames;
}

static bool isSearchable(Token Next) {
  return Next.Is == Token::Identifier || Next.Is == Token::String;
}

ArrayRef<TokenId> Sources::searchTokens(FileId File, StringRef Name) const {
  const Lexed &Code = (*this)[File];
  SmallVector<TokenId> Found;
  const StringRef Text = Code.Source;
  auto AreJoined = [&](size_t Second) {
    return Second && Second < Text.size() &&
           clang::isAsciiIdentifierContinue(Text[Second - 1]) &&
           clang::isAsciiIdentifierContinue(Text[Second]);
  };
  // memmem is several times as fast as StringRef::find.
  for (size_t At = 0; At < Text.size() && !Name.empty(); ++At) {
    const void *Match =
        memmem(Text.data() + At, Text.size() - At, Name.data(), Name.size());
    if (!Match)
      break;
    At = static_cast<const char *>(Match) - Text.data();
    if (AreJoined(At) || AreJoined(At + Name.size()))
      continue;
    if (const TokenId T = Code.tokenAt(At);
        Code[T].Offset == At && isSearchable(Code[T]) && Code.is(T, Name))
      Found.push_back(T);
  }
  return entry(File).Names[Name.copy(Occurrences)] =
             ArrayRef(Found).copy(Occurrences);
}

void Sources::indexNames(FileId File) const {
  const Lexed &Code = (*this)[File];
  llvm::DenseMap<StringRef, SmallVector<TokenId, 2>> Found;
  for (TokenId T = 1; T < Code.Tokens.size(); ++T)
    if (isSearchable(Code[T]))
      Found[Code.text(T)].push_back(T);
  auto &Names = entry(File).Names;
  Names.reserve(Found.size());
  for (const auto &[Name, Tokens] : Found)
    Names[Name] = ArrayRef(Tokens).copy(Occurrences);
}

ArrayRef<TokenId> Sources::occurrences(FileId File, StringRef Name) const {
  Entry &Known = entry(File);
  if (const auto Found = Known.Names.find(Name); Found != Known.Names.end())
    return Found->second;
  if (Known.Searches > MostSearches || !mayMention(File, Name))
    return {};
  // The text does not show a name that goes on in the next line.
  if (!Known.Searches && joinSplitWords(Files.text(File)))
    Known.Searches = MostSearches;
  if (++Known.Searches <= MostSearches)
    return searchTokens(File, Name);
  indexNames(File);
  return Known.Names.lookup(Name);
}

/// Returns those files, and lexes the first of them in parallel.
SmallVector<FileId> Sources::lexMentioning(ArrayRef<FileId> Within,
                                           StringRef Name) const {
  const WordSet::Hashes Wanted = WordSet::hashesOf(Name);
  SmallVector<FileId> Likely = llvm::filter_to_vector(
      Within, [&](FileId File) { return words(File).mayHold(Wanted); });
  lex(ArrayRef(Likely).take_front(64));
  return Likely;
}

std::vector<Place> Sources::occurrences(ArrayRef<FileId> Within,
                                        StringRef Name) const {
  std::vector<Place> Result;
  for (const FileId File : lexMentioning(Within, Name))
    for (const TokenId T : occurrences(File, Name))
      Result.push_back({File, T});
  return Result;
}

std::vector<Place> Sources::mayDeclare(ArrayRef<FileId> Within,
                                       StringRef Name) const {
  // Nearly every file would be lexed for these.
  if (isOneOf(Name,
              {"void", "bool", "char", "short", "int", "long", "unsigned",
               "float", "double", "sizeof", "if", "for", "while", "return"}))
    return {};
  std::vector<Place> Result;
  for (const FileId File : lexMentioning(Within, Name)) {
    const auto [Known, IsNew] = entry(File).Declaring.try_emplace(Name);
    if (IsNew)
      llvm::copy_if(occurrences(File, Name), std::back_inserter(Known->second),
                    [&](TokenId T) {
                      const Lexed &Code = (*this)[File];
                      return !llvm::is_contained(
                                 {Scope::Function, Scope::Lambda, Scope::Block},
                                 Code.scopeOf(T).Is) ||
                             Code.followsType(T) || Code.is(T, "operator") ||
                             Code.isAny(Code.prev(T),
                                        {"struct", "class", "union"});
                    });
    for (const TokenId T : Known->second)
      Result.push_back({File, T});
  }
  return Result;
}

const llvm::DenseSet<StringRef> &Sources::macrosIn(FileId File) const {
  std::optional<llvm::DenseSet<StringRef>> &Known = entry(File).Macros;
  if (!Known)
    forEachMacroName(
        Files.text(File),
        [&Names = Known.emplace()](StringRef Name) { Names.insert(Name); });
  return *Known;
}

ArrayRef<TokenId> Sources::definitionsIn(FileId File, StringRef Macro) const {
  const auto [Known, IsNew] = entry(File).Defining.try_emplace(Macro);
  if (IsNew)
    llvm::copy_if(occurrences(File, Macro), std::back_inserter(Known->second),
                  [&](TokenId T) { return (*this)[File].definesMacro(T); });
  return Known->second;
}

void Sources::addDefiners(ArrayRef<FileId> Wanted) const {
  index(Wanted);
  for (const FileId File : Wanted) {
    std::ignore = words(File);
    IsInDefiners[File] = true;
    for (const uint32_t Hash : std::exchange(entry(File).MacroHashes, {})) {
      SmallVector<FileId, 2> &Known = Definers[Hash];
      if (auto *At = llvm::lower_bound(Known, File);
          At == Known.end() || *At != File)
        Known.insert(At, File);
    }
  }
}

std::vector<Place> Sources::macrosNamed(ArrayRef<FileId> Within,
                                        StringRef Name) const {
  for (const FileId File : Within)
    if (File >= IsInDefiners.size() || !IsInDefiners[File])
      addDefiners(Within);
  const auto Known = Definers.find(hashOfMacro(Name));
  if (Known == Definers.end())
    return {};
  std::vector<Place> Result;
  for (const FileId File : Known->second)
    if (llvm::is_contained(Within, File))
      for (const TokenId T : definitionsIn(File, Name))
        Result.push_back({File, T});
  return Result;
}

ArrayRef<TokenId> Sources::launchedMacros(FileId File) const {
  if (entry(File).LaunchedMacros)
    return *entry(File).LaunchedMacros;
  const Lexed &Code = (*this)[File];
  std::vector<TokenId> Result;
  for (const TokenId T : llvm::seq<TokenId>(Code.Tokens.size())) {
    if (Code[T].Directive || !Code.opensLaunch(T))
      continue;
    const TokenId Name = Code.is(Code.prev(T), ")")
                             ? Code.calleeOf(Code[Code.prev(T)].Bracket)
                             : nameBefore(Code, T);
    const TokenId End = Code.is(Code.prev(T), ")") ? T : Name + 1;
    for (TokenId Part = Name; Part && Part < End; ++Part)
      if (Code.isName(Part) &&
          !macrosNamed(companions(File), Code.text(Part)).empty())
        Result.push_back(Part);
  }
  return entry(File).LaunchedMacros.emplace(std::move(Result));
}

const UnitView &Sources::unit(FileId Main) const {
  std::unique_ptr<UnitView> &Known = Units[Main];
  if (!Known)
    Known = std::make_unique<UnitView>(*this, Main);
  return *Known;
}

const Pastes &Sources::pastes(const std::vector<FileId> &Within) const {
  return PastesWithin.try_emplace(Within, *this, Within).first->second;
}

ArrayRef<FileId> Sources::companions(FileId File) const {
  std::optional<std::vector<FileId>> &Known = entry(File).Companions;
  return Known ? *Known : Known.emplace(Files.companions(File));
}

std::vector<Place> Sources::inclusionsOf(FileId File,
                                         ArrayRef<FileId> Within) const {
  std::vector<Place> Result;
  for (const FileId From : Files.includers(File)) {
    if (!Within.empty() && !llvm::binary_search(Within, From))
      continue;
    for (const Include &Found : Files.includes(From)) {
      if (!llvm::is_contained(Found.Targets, File))
        continue;
      // The tree also lists includes in comments, and those that flags force,
      // at offset 0.
      const TokenId Hash = (*this)[From].tokenAt(Found.Offset);
      if (Hash && (!Found.Offset || offset({From, Hash}) == Found.Offset))
        Result.push_back({From, Hash});
    }
  }
  return Result;
}

const LineTable &Sources::lines(FileId File) const {
  std::optional<LineTable> &Known = entry(File).Lines;
  return Known ? *Known : Known.emplace(Files.text(File));
}

Diagnostic Sources::diagnose(FileId File, size_t Offset, size_t Length,
                             StringRef Code, Severity Level,
                             const Twine &Message) const {
  Diagnostic Result{Code, Level, Message.str(), Files[File].Path};
  Result.locate(Files.text(File), lines(File), Offset, Length);
  return Result;
}

Diagnostic Sources::diagnose(Place At, StringRef Code, Severity Level,
                             const Twine &Message) const {
  return diagnose(At.File, offset(At), text(At).size(), Code, Level, Message);
}

void Sources::replace(FileId File, std::string Text) {
  PastesWithin.clear();
  Units.clear();
  if (const auto Counted = llvm::find(Kept, File); Counted != Kept.end()) {
    KeptBytes -= entry(File).Code->Tokens.bytes();
    Kept.erase(Counted);
  }
  entry(File) = Entry();
  Words[File].reset();
  IsInDefiners[File] = false;
  Mentioning.clear();
  Files.replace(File, std::move(Text));
}

std::string Sources::describe(FileId File) const {
  return relativePath(Files[File].Path, Files.project().Top);
}

std::string Sources::describe(Place At) const {
  return describe(At.File) + ":" +
         std::to_string(lines(At.File).lineOf(offset(At)) + 1);
}

Error Sources::checkLimits() const {
  for (const auto &[File, Known] : llvm::enumerate(Entries))
    if (Known.Code && Known.Code->TooDeep)
      return makeError("'" + Files[File].Path +
                       "' nests brackets or #if deeper than the limit of " +
                       Twine(limits::Nesting) +
                       (Files[File].Selected
                            ? "; exclude it"
                            : "; move it out of the repository"));
  return Error::success();
}

} // namespace texmigrate
