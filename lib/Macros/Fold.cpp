// From edits of the unfolded text to edits of the real one.

#include "Macros/Generalize.h"
#include "Macros/Unfolded.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {
namespace {

/// Bytes of the text that a frame is written in.
struct Target {
  unsigned Frame, Start, End;
};

/// Finds where the edits of one arm have to be made.
class Locator {
public:
  Locator(const Unfolded &Shown, const ShownArm &Arm)
      : Shown(Shown), Arm(Arm), Pieces(Arm.Of->Pieces), Frames(Arm.Of->Frames) {
  }

  /// Nothing if it would be in a macro that has other uses.
  std::optional<Target> locate(const Edit &Made) const {
    const unsigned End = Made.Offset + Made.Length;
    const size_t First = *llvm::partition_point(
        llvm::seq_inclusive<size_t>(0, Pieces.size()), [&](size_t Index) {
          return Index < Pieces.size() && endOf(Index) <= Made.Offset;
        });
    const size_t Past =
        llvm::lower_bound(Arm.Offsets, End) - Arm.Offsets.begin();
    if (First >= Past)
      return between(First, Made);
    if (Made.Offset > Arm.Offsets[First] || End < endOf(Past - 1))
      return std::nullopt;
    for (const Origin &From : edgesOf(First, First - 1))
      for (const Origin &To : edgesOf(Past - 1, Past))
        if (From.Frame == To.Frame && From.Tokens.First <= To.Tokens.Last)
          return Target{From.Frame,
                        Made.Offset < Arm.Offsets[First] ? blanksBefore(From)
                                                         : startOf(From),
                        End > endOf(Past - 1) ? blanksAfter(To) : endOf(To)};
    return std::nullopt;
  }

private:
  const Lexed &codeOf(Origin At) const { return *Frames[At.Frame].Of.Code; }
  unsigned startOf(Origin At) const {
    return codeOf(At)[At.Tokens.First].Offset;
  }
  unsigned endOf(Origin At) const { return codeOf(At).end(At.Tokens.Last); }
  unsigned endOf(size_t Index) const {
    return Arm.Offsets[Index] + Pieces[Index].Text.size();
  }
  unsigned blanksBefore(Origin At) const {
    return codeOf(At).Source.take_front(startOf(At)).rtrim(" \t").size();
  }
  unsigned blanksAfter(Origin At) const {
    const StringRef Text = codeOf(At).Source;
    return Text.size() - Text.substr(endOf(At)).ltrim(" \t").size();
  }

  /// The origins of a piece that can be edited, and that its neighbour lacks.
  SmallVector<Origin> edgesOf(size_t Index, size_t Neighbour) const {
    SmallVector<Origin> Result;
    if (Index < Pieces.size())
      for (const Origin &Next : Pieces[Index].Origins)
        if ((!Next.Frame ||
             Shown.Opened.contains(Frames[Next.Frame].Of.place())) &&
            (Neighbour >= Pieces.size() ||
             !llvm::is_contained(Pieces[Neighbour].Origins, Next)))
          Result.push_back(Next);
    return Result;
  }

  /// Where a piece is written that ends a variable list of arguments.
  std::optional<Origin> asLastArgument(size_t Index) const {
    auto IsPack = [&](const Origin &At) {
      return codeOf(At).is(At.Tokens.Last, "__VA_ARGS__");
    };
    const ArrayRef<Origin> Origins = Pieces[Index].Origins;
    const auto *Pack = llvm::find_if(Origins, IsPack);
    if (Pack == Origins.end() ||
        (Index + 1 < Pieces.size() &&
         llvm::is_contained(Pieces[Index + 1].Origins, *Pack)))
      return std::nullopt;
    for (const Origin &Next : edgesOf(Index, Index + 1))
      if (Next.Frame == Frames[Pack->Frame].Caller &&
          codeOf(Next).is(codeOf(Next).next(Next.Tokens.Last), ")"))
        return Next;
    return std::nullopt;
  }

  /// For an edit of the gap before a piece.
  std::optional<Target> between(size_t Right, const Edit &Made) const {
    auto At = [](Origin In, unsigned Offset) {
      return Target{In.Frame, Offset, Offset};
    };
    if (const std::optional<Origin> Last = Right && Made.Text.starts_with(',')
                                               ? asLastArgument(Right - 1)
                                               : std::nullopt)
      return At(*Last, endOf(*Last));
    const SmallVector<Origin> Before = edgesOf(Right - 1, Right),
                              After = edgesOf(Right, Right - 1);
    for (const Origin &From : Before)
      for (const Origin &To : After)
        if (From.Frame == To.Frame && From.Tokens.Last < To.Tokens.First)
          return Made.Offset == endOf(Right - 1) && !Made.Text.ends_with(' ')
                     ? At(From, endOf(From))
                 : Made.Length && endOf(From) + 1 == startOf(To)
                     ? Target{To.Frame, endOf(From), startOf(To)}
                     : At(To, startOf(To));
    // At either end, it goes into the macro and not into an argument.
    auto Innermost = [](ArrayRef<Origin> Edges) {
      const auto *Body = llvm::find_if(Edges, [](Origin O) { return O.Frame; });
      return Body == Edges.end() ? Edges.back() : *Body;
    };
    if (!Right && !After.empty())
      return At(Innermost(After), startOf(Innermost(After)));
    if (Right == Pieces.size() && !Before.empty())
      return At(Innermost(Before), endOf(Innermost(Before)));
    return std::nullopt;
  }

  const Unfolded &Shown;
  const ShownArm &Arm;
  const ArrayRef<Piece> Pieces;
  const ArrayRef<Frame> Frames;
};

/// The text from `Start` to `End`, with those of the edits that lie in it.
std::string editedSlice(StringRef Text, unsigned Start, unsigned End,
                        ArrayRef<Edit> Edits) {
  FileChange Part{"", Text.slice(Start, End).str()};
  for (const Edit &Next : Edits)
    if (Start <= Next.Offset && Next.Offset + Next.Length <= End)
      Part.Edits.push_back({Next.Offset - Start, Next.Length, Next.Text});
  return Part.after();
}

class Folder {
public:
  explicit Folder(const Unfolded &Shown) : Shown(Shown), All(Shown.All) {}

  std::set<Place> run(std::vector<FileChange> &Planned,
                      const std::set<std::string> &Textures) {
    std::erase_if(Planned, [&](const FileChange &Change) {
      const std::optional<FileId> File = All.Files.find(Change.Path);
      if (!File || !Change.Before || Change.Removes)
        return false;
      ShownText[*File] = *Change.Before;
      for (const Edit &Next : Change.Edits)
        sort(*File, Next);
      return true;
    });
    for (const auto &[Where, Instances] : InMacros) {
      const auto &[File, Start, End] = Where;
      if (const std::optional<std::string> Text =
              generalize(Instances, Textures);
          Text && All.Files[File].Editable)
        Real[File].push_back({Start, End - Start, *Text});
    }
    joinEdits();
    for (const auto &[File, Arms] : Shown.Arms)
      for (const ShownArm &Arm : Arms)
        if (!Gone.contains(&Arm) && !agrees(File, Arm))
          Failed.insert(Arm.Use);
    for (auto &[File, Edits] : Real)
      if (!Edits.empty())
        Planned.push_back({All.Files[File].Path, All.Files.text(File).str(),
                           std::move(Edits)});
    llvm::sort(Planned, [](const FileChange &A, const FileChange &B) {
      return A.Path < B.Path;
    });
    return std::move(Failed);
  }

private:
  void failAll() {
    for (const auto &Arms : llvm::make_second_range(Shown.Arms))
      for (const ShownArm &Arm : Arms)
        Failed.insert(Arm.Use);
  }

  void joinEdits() {
    for (std::vector<Edit> &Edits : llvm::make_second_range(Real))
      if (errorToBool(normalize(std::exchange(Edits, {})).moveInto(Edits)))
        failAll();
  }

  /// Whether a real edit stands just outside the use, and so is no part of it.
  bool adjoins(const ShownArm &Arm, const Edit &Made) const {
    return !Made.Length &&
           (Made.Offset == All.offset(Arm.Use) ||
            Made.Offset == All[Arm.Use.File].end(Arm.Of->Use.Last));
  }

  void addToArm(FileId File, const ShownArm &Arm, const Edit &Made) {
    const std::optional<Target> To = Locator(Shown, Arm).locate(Made);
    if (!To || To->Frame || !Arm.IsAlone ||
        !adjoins(Arm, {To->Start, To->End - To->Start}))
      OfArm[&Arm].push_back(Made);
    if (!To)
      return;
    if (!To->Frame)
      return Real[File].push_back({To->Start, To->End - To->Start, Made.Text});
    std::string Text;
    for (const StringRef Line : llvm::split(Made.Text, '\n'))
      Text = Line.data() == Made.Text.data()
                 ? Line.str()
                 : (StringRef(Text).rtrim() + " " + Line.ltrim()).str();
    InMacros[{Arm.Of->Frames[To->Frame].Of.File, To->Start, To->End}].push_back(
        {std::move(Text), Arm.Of, To->Frame});
  }

  /// False unless the edit takes whole uses with it, each of which gives a
  /// name, as where a parameter goes. `Arms` start with the first of them.
  bool replacesNames(FileId File, const Edit &Made, ArrayRef<ShownArm> Arms) {
    const unsigned End = Made.Offset + Made.Length;
    Arms = Arms.take_while([&](const ShownArm &A) { return A.Start < End; });
    if (Arms.empty() || llvm::any_of(Arms, [&](const ShownArm &A) {
          return !A.IsAlone || A.Offsets.size() != 1 || A.Start < Made.Offset ||
                 End < A.End;
        }))
      return false;
    // A blank was put on each side of a use.
    const OffsetMap::Moved First = Shown.back(File, Made.Offset),
                           Last = Shown.back(File, End - 1);
    if ((!First.IsKept && Made.Offset + 1 < Arms.front().Start) ||
        (!Last.IsKept && Arms.back().End + 1 < End))
      return false;
    const unsigned Past =
        Last.IsKept ? Last.Offset + 1 : All[File].end(Arms.back().Of->Use.Last);
    Real[File].push_back({First.Offset, Past - First.Offset, Made.Text});
    for (const ShownArm &Next : Arms)
      Gone.insert(&Next);
    return true;
  }

  /// Hands an edit to its arm, or moves it to the real text.
  void sort(FileId File, const Edit &Made) {
    if (!Shown.Changes.contains(File))
      return Real[File].push_back(Made);
    const unsigned End = Made.Offset + Made.Length;
    const ArrayRef<ShownArm> Arms = Shown.Arms.at(File);
    const auto *Arm = llvm::partition_point(
        Arms, [&](const ShownArm &A) { return A.End < Made.Offset; });
    if (Arm != Arms.end() && Arm->Start <= Made.Offset && End <= Arm->End)
      return addToArm(File, *Arm, Made);
    if (Made.Length &&
        replacesNames(File, Made, Arms.drop_front(Arm - Arms.begin())))
      return;
    const OffsetMap::Moved From = Shown.back(File, Made.Offset),
                           Last = Shown.back(File, End - 1);
    // An insertion may adjoin what was unfolded, on either side.
    const bool IsApart =
        Made.Length ? From.IsKept && Last.IsKept &&
                          Last.Offset - From.Offset == Made.Length - 1 &&
                          (Arm == Arms.end() || End < Arm->Start)
                    : From.IsKept || !Made.Offset || Last.IsKept;
    if (IsApart)
      Real[File].push_back({From.Offset, Made.Length, Made.Text});
    else if (Arm != Arms.end())
      Failed.insert(Arm->Use);
    else
      failAll();
  }

  Definition editedDefinition(Definition Of) {
    const Directive &Macro = Of.macro();
    const auto [Known, IsNew] = Edited.try_emplace(Of.place());
    auto &[Text, Code] = Known->second;
    if (IsNew) {
      Text = editedSlice(Of.Code->Source, (*Of.Code)[Macro.Tokens.First].Offset,
                         Of.Code->end(Macro.Tokens.Last), Real[Of.File]);
      Code.emplace(Text);
    }
    return {Of.File, &*Code, Code->Directives.back().Argument};
  }

  /// Whether the edited macros give what the planner made of the arm.
  bool agrees(FileId File, const ShownArm &Arm) {
    const Lexed &Code = All[File];
    const unsigned Start = Code[Arm.Of->Use.First].Offset,
                   End = Code.end(Arm.Of->Use.Last);
    std::vector<Edit> Inside = Real[File];
    std::erase_if(Inside, [&](const Edit &E) { return adjoins(Arm, E); });
    const std::string UseText = editedSlice(Code.Source, Start, End, Inside);
    const Lexed Use(UseText);
    const std::optional<Expansion> Again = expand(Use, 1, [&](StringRef Name) {
      for (const Frame &Next : llvm::drop_begin(Arm.Of->Frames))
        if (Next.Of.Code->is(Next.Of.Name, Name))
          return editedDefinition(Next.Of);
      return Definition();
    });
    const std::string WantedText =
        OfArm[&Arm].empty()
            ? spell(Arm.Of->Pieces)
            : editedSlice(ShownText.at(File), Arm.Start, Arm.End, OfArm[&Arm]);
    const Lexed Wanted(WantedText);
    if (!Again || Again->Use.Last + 1 != Use.Tokens.size() ||
        Again->Pieces.size() + 1 != Wanted.Tokens.size() ||
        (!All.Files[File].Editable && !Inside.empty()))
      return false;
    return llvm::all_of(llvm::enumerate(Again->Pieces), [&](const auto &Next) {
      const StringRef Is = Next.value().Text,
                      Was = Wanted.text(Next.index() + 1);
      // A message may name the shim's function, as it does in any form, but no
      // new argument.
      return Next.value().IsQuoted ? Is.count(',') <= Was.count(',')
                                   : Is == Was;
    });
  }

  const Unfolded &Shown;
  const Sources &All;
  std::map<FileId, std::string> ShownText;
  std::map<const ShownArm *, std::vector<Edit>> OfArm;
  /// By the file and the bytes that they replace.
  std::map<std::tuple<FileId, unsigned, unsigned>, std::vector<Instance>>
      InMacros;
  std::map<FileId, std::vector<Edit>> Real;
  std::map<Place, std::pair<std::string, std::optional<Lexed>>> Edited;
  std::set<const ShownArm *> Gone;
  std::set<Place> Failed;
};

} // namespace

std::set<Place> Unfolded::fold(std::vector<FileChange> &Planned,
                               const std::set<std::string> &Textures) const {
  return Folder(*this).run(Planned, Textures);
}

} // namespace texmigrate
