// From edits of a fragment's copies to edits of the fragment.

#include "Macros/Copies.h"
#include "Macros/Expansion.h"
#include "Macros/Generalize.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

/// Where bytes are on the other side of a map. Nothing if it changes any of
/// them; an insertion may adjoin such a change.
std::optional<unsigned> moved(const Edit &Made,
                              function_ref<OffsetMap::Moved(unsigned)> Move) {
  const unsigned End = Made.Offset + Made.Length;
  if (!Made.Length && (!End || Move(End - 1).IsKept))
    return End ? Move(End - 1).Offset + 1 : 0;
  for (unsigned At = Made.Offset; At < std::max(End, Made.Offset + 1); ++At)
    if (!Move(At).IsKept)
      return std::nullopt;
  return Move(Made.Offset).Offset;
}

/// Takes the #include lines, with any empty ones, off the start of a text.
std::string takeIncludes(std::string &Text) {
  StringRef Rest = Text;
  if (!Rest.ltrim().starts_with("#include"))
    return "";
  while (Rest.contains('\n') && (Rest.starts_with("#include") ||
                                 Rest.split('\n').first.trim().empty()))
    Rest = Rest.split('\n').second;
  std::string Result = Text.substr(0, Text.size() - Rest.size());
  Text.erase(0, Result.size());
  return Result;
}

/// What one copy needs, by the real offsets.
class CopyEdits {
public:
  CopyEdits(const Sources &All, const Copies::Shown &Of)
      : All(All), Of(Of), Code(All[Of.Of]), Moves(Of.Change.Edits) {}

  std::map<unsigned, Edit> Edits;

  /// The copy that needs an #include first serves the later ones, so they need
  /// not agree on `Includes`. False if an edit is of no real text.
  bool add(ArrayRef<Edit> Planned, std::map<unsigned, std::string> &Includes) {
    for (Edit Next : Planned) {
      const std::optional<unsigned> Offset =
          moved(Next, [&](unsigned At) { return Moves.back(At); });
      if (!Offset || *Offset + Next.Length > Code.Source.size())
        return false;
      Next.Offset = *Offset;
      if (const std::string Lines = takeIncludes(Next.Text);
          !Lines.empty() &&
          Includes.try_emplace(Next.Offset, Lines).first->second != Lines)
        return false;
      if (Next.Length || !Next.Text.empty())
        Edits[Next.Offset] = std::move(Next);
    }
    return true;
  }

  /// Whether any of the edit is in text that this copy has.
  bool isReachedBy(const Edit &Made) const {
    auto Forward = [&](unsigned At) { return Moves.forward(At); };
    return Made.Length
               ? llvm::any_of(llvm::seq(Made.Offset, Made.Offset + Made.Length),
                              [&](unsigned At) { return Forward(At).IsKept; })
               : moved(Made, Forward).has_value();
  }

  /// The edit's text, with textures named as the fragment names them.
  std::string generalized(const Edit &Made,
                          const std::set<std::string> &Textures) {
    const unsigned Moment = Of.Visit->momentAt(Code, Made.Offset);
    const auto [Entry, IsNew] = SpellingsByMoment.try_emplace(Moment);
    if (IsNew)
      for (const std::string &Use : uses())
        if (const std::string Name = nameMadeBy(Use, Moment);
            Name != Use && Textures.contains(Name))
          Entry->second.try_emplace(Name, Use);
    return respell(Made.Text, Entry->second, {});
  }

private:
  /// The texts that the fragment could use for a name.
  std::vector<std::string> uses() const {
    std::vector<std::string> Result;
    for (const TokenId T : llvm::seq<TokenId>(1, Code.Tokens.size()))
      if (!Code[T].Directive && Of.Macros.contains(Code.text(T))) {
        Result.emplace_back(Code.text(T));
        if (Code.is(Code.next(T), "(") && Code.closing(Code.next(T)))
          Result.push_back(Code.spell({T, Code.closing(Code.next(T))}));
      }
    llvm::append_range(Result, llvm::map_range(Of.Macros, [](const auto &Next) {
                         return Next.first.str();
                       }));
    return Result;
  }

  /// Empty unless the text is sure to give one token at that moment.
  std::string nameMadeBy(const std::string &Text, unsigned Moment) const {
    const Lexed Use(Text);
    bool IsSure = true;
    const std::optional<Expansion> Made = expand(Use, 1, [&](StringRef Name) {
      const MacroHistory::State Now = Of.History->stateAt(Name, Moment);
      const auto Noted = Of.Macros.find(Name);
      if (Noted != Of.Macros.end() && Noted->second == Now)
        return Definition{Now.Name.File, &All[Now.Name.File], Now.Name.Token};
      IsSure &= Now.Is <= MacroHistory::State::Undefined;
      return Definition();
    });
    return Made && IsSure && Made->Pieces.size() == 1 &&
                   Made->Use.Last + 1 == Use.Tokens.size()
               ? Made->Pieces.front().Text
               : "";
  }

  const Sources &All;
  const Copies::Shown &Of;
  const Lexed &Code;
  const OffsetMap Moves;
  std::map<unsigned, Spellings> SpellingsByMoment;
};

/// The edit on which all copies that have its place agree.
std::optional<Edit> agree(llvm::MutableArrayRef<CopyEdits> Parts, Edit Made,
                          const std::set<std::string> &Textures) {
  SmallVector<std::pair<CopyEdits *, const Edit *>> Asked;
  for (CopyEdits &Next : Parts) {
    const auto Own = Next.Edits.find(Made.Offset);
    if (Own != Next.Edits.end() && Own->second.Length == Made.Length)
      Asked.emplace_back(&Next, &Own->second);
    else if (Own != Next.Edits.end() || Next.isReachedBy(Made))
      return std::nullopt;
  }
  if (llvm::all_of(Asked,
                   [&](const auto &Next) { return *Next.second == Made; }))
    return Made;
  std::set<std::string> Texts;
  for (const auto &[Part, Own] : Asked)
    Texts.insert(Part->generalized(*Own, Textures));
  Made.Text = *Texts.begin();
  return Texts.size() == 1 ? std::optional(Made) : std::nullopt;
}

} // namespace

bool Copies::fold(std::vector<FileChange> &Planned,
                  const std::set<std::string> &Textures) const {
  std::map<std::string, FileChange> ByPath;
  for (FileChange &Next : std::exchange(Planned, {}))
    ByPath[Next.Path] = std::move(Next);
  std::map<FileId, std::vector<CopyEdits>> Parts;
  std::map<FileId, std::map<unsigned, std::string>> Includes;
  for (const Shown &Next : Files) {
    if (!Parts[Next.Of].emplace_back(All, Next).add(
            ByPath[Next.Change.Path].Edits, Includes[Next.Of]))
      return false;
    ByPath.erase(Next.Change.Path);
  }
  for (auto &[File, OfFile] : Parts) {
    std::vector<Edit> Edits;
    for (const auto &[Offset, Lines] : Includes[File])
      Edits.push_back({Offset, 0, Lines});
    std::map<unsigned, Edit> Wanted;
    for (const CopyEdits &Next : OfFile)
      Wanted.insert(Next.Edits.begin(), Next.Edits.end());
    for (const Edit &Next : llvm::make_second_range(Wanted)) {
      std::optional<Edit> Agreed = agree(OfFile, Next, Textures);
      if (!Agreed)
        return false;
      Edits.push_back(std::move(*Agreed));
    }
    FileChange Real{All.Files[File].Path, All.Files.text(File).str()};
    if (ByPath.contains(Real.Path) ||
        errorToBool(normalize(std::move(Edits)).moveInto(Real.Edits)))
      return false;
    if (!Real.Edits.empty())
      ByPath[Real.Path] = Real;
  }
  for (FileChange &Next : llvm::make_second_range(ByPath))
    Planned.push_back(std::move(Next));
  return true;
}

} // namespace texmigrate
