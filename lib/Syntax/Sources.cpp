#include "Syntax/Sources.h"
#include "Support/Limits.h"
#include "Support/Parallel.h"
#include "Support/Paths.h"
#include "Syntax/UnitView.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/Support/xxhash.h"

namespace texmigrate {

void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit) {
  for (const char *At = Text.begin(); At != Text.end();) {
    const char *End = std::find_if(At, Text.end(), [](char C) {
      return !clang::isAsciiIdentifierContinue(C);
    });
    if (End != At)
      Visit(StringRef(At, End - At));
    At = std::find_if(End, Text.end(), [](char C) {
      return clang::isAsciiIdentifierContinue(C);
    });
  }
}

Sources::Sources(Tree &Files) : Files(Files) {}
Sources::~Sources() = default;

Sources::Entry &Sources::entry(FileId File) const {
  if (File >= Entries.size())
    Entries.resize(Files.size());
  return Entries[File];
}

const Lexed &Sources::operator[](FileId File) const {
  std::unique_ptr<Lexed> &Code = entry(File).Code;
  if (!Code)
    Code = std::make_unique<Lexed>(Files.text(File));
  return *Code;
}

void Sources::lex(ArrayRef<FileId> Wanted) const {
  const auto Missing = llvm::to_vector(llvm::make_filter_range(
      Wanted, [&](FileId F) { return !entry(F).Code; }));
  forEachIndex(Missing.size(), Files.project().Jobs,
               [&](size_t I) { (*this)[Missing[I]]; });
}

void Sources::index(ArrayRef<FileId> Wanted) const {
  const auto Missing = llvm::to_vector(llvm::make_filter_range(
      Wanted, [&](FileId F) { return entry(F).Words.empty(); }));
  if (Missing.size() > 16)
    forEachIndex(Missing.size(), Files.project().Jobs,
                 [&](size_t I) { mayMention(Missing[I], ""); });
}

/// A name can hold other characters than words do, such as `$` or letters
/// beyond ASCII.
Sources::Hashes Sources::hashWords(StringRef Text) {
  Hashes Result;
  forEachWord(
      Text, [&](StringRef Word) { Result.push_back(llvm::xxh3_64bits(Word)); });
  return Result;
}

bool Sources::hasAll(FileId File, const Hashes &Wanted) const {
  Entry &Known = entry(File);
  llvm::BitVector &Words = Known.Words;
  auto Bit = [&](uint64_t Hash, unsigned Part) {
    return (Hash >> (20 * Part)) & (Words.size() - 1);
  };
  if (Words.empty())
    Files.peek(File, [&](StringRef Text) {
      Words.resize(llvm::NextPowerOf2(Text.size() / 2 + 512));
      Known.HasPastes = Text.contains("##");
      Known.HasLaunches = Text.contains("<<<") || Text.contains("<< <");
      const std::optional<std::string> Joined = joinSplitWords(Text);
      forEachWord(Joined ? *Joined : Text, [&](StringRef Word) {
        const uint64_t Hash = llvm::xxh3_64bits(Word);
        Words.set(Bit(Hash, 0)).set(Bit(Hash, 1)).set(Bit(Hash, 2));
        Known.HasMangledNames |= Word.starts_with("_Z");
      });
    });
  return llvm::all_of(Wanted, [&](uint64_t Hash) {
    return Words[Bit(Hash, 0)] && Words[Bit(Hash, 1)] && Words[Bit(Hash, 2)];
  });
}

bool Sources::mayMention(FileId File, StringRef Word) const {
  return hasAll(File, hashWords(Word));
}

bool Sources::hasPastes(FileId File) const {
  return mayMention(File, "") && entry(File).HasPastes;
}

bool Sources::hasLaunches(FileId File) const {
  return mayMention(File, "") && entry(File).HasLaunches;
}

ArrayRef<FileId> Sources::allText() const {
  if (AllText)
    return *AllText;
  std::vector<FileId> &Result = AllText.emplace();
  llvm::copy_if(llvm::seq(Files.size()), std::back_inserter(Result),
                [&](FileId F) { return Files[F].Kind < FileKind::Build; });
  index(Result);
  llvm::copy_if(Result, std::back_inserter(WithMangledNames), [&](FileId F) {
    return mayMention(F, "") && entry(F).HasMangledNames;
  });
  return Result;
}

std::vector<FileId> Sources::filesMentioning(StringRef Word) const {
  const Hashes Wanted = hashWords(Word);
  std::vector<FileId> Result;
  llvm::copy_if(allText(), std::back_inserter(Result),
                [&](FileId F) { return hasAll(F, Wanted); });
  return Result;
}

ArrayRef<FileId> Sources::filesWithMangledNames() const {
  std::ignore = allText();
  return WithMangledNames;
}

ArrayRef<TokenId> Sources::occurrences(FileId File, StringRef Name) const {
  Entry &Known = entry(File);
  if (!Known.Names) {
    if (!Known.Code && !mayMention(File, Name))
      return {};
    const Lexed &Code = (*this)[File];
    auto &Names = Known.Names.emplace();
    for (TokenId T = 1; T < Code.Tokens.size(); ++T)
      if (Code.isName(T) || Code[T].Is == Token::String)
        Names[Code.text(T)].push_back(T);
    return occurrences(File, Name);
  }
  const auto Found = Known.Names->find(Name);
  return Found == Known.Names->end() ? ArrayRef<TokenId>() : Found->second;
}

std::vector<Place> Sources::occurrences(ArrayRef<FileId> Within,
                                        StringRef Name) const {
  const Hashes Wanted = hashWords(Name);
  std::vector<Place> Result;
  for (const FileId File : Within)
    if (entry(File).Names || hasAll(File, Wanted))
      for (const TokenId T : occurrences(File, Name))
        Result.push_back({File, T});
  return Result;
}

const llvm::DenseSet<StringRef> &Sources::macrosIn(FileId File) const {
  std::optional<llvm::DenseSet<StringRef>> &Known = entry(File).Macros;
  if (!Known)
    forEachDirectiveLine(
        Files.text(File),
        [&Names = Known.emplace()](size_t, StringRef Keyword, StringRef Rest) {
          if (Keyword == "define")
            Names.insert(Rest.take_until([](char C) {
              return C == '(' || C == '/' || C == '\\' ||
                     clang::isWhitespace(C);
            }));
        });
  return *Known;
}

std::vector<Place> Sources::macrosNamed(ArrayRef<FileId> Within,
                                        StringRef Name) const {
  const Hashes Wanted = hashWords(Name);
  std::vector<Place> Result;
  for (const FileId File : Within)
    if (hasAll(File, Wanted) && macrosIn(File).contains(Name))
      for (const TokenId T : occurrences(File, Name))
        if ((*this)[File].definesMacro(T))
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
  entry(File) = {};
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
                       Twine(limits::Nesting) + "; exclude it");
  return Error::success();
}

} // namespace texmigrate
