#include "Macros/Unfolded.h"

namespace texmigrate {

void Unfolded::openDefinitions(ArrayRef<const ExpandedUse *> Uses) {
  std::map<Place, TokenId> Ends;
  std::set<StringRef> Stay; // Names that an expansion still holds.
  for (const ExpandedUse *Use : Uses) {
    Ends[{Use->File, Use->tokens().First}] = Use->tokens().Last;
    for (const Expansion &Arm : Use->Arms) {
      for (const Frame &Entered : llvm::drop_begin(Arm.Frames))
        Opened.insert(Entered.Of.place());
      for (const Piece &Next : Arm.Pieces)
        Stay.insert(Next.Text);
    }
  }
  auto StillUses = [&](Place At) {
    const Lexed &Code = All[At.File];
    const Directive &Around = Code.directiveOf(At.Token);
    if (Code.macroAround(At.Token))
      return !Opened.contains({At.File, Around.Argument});
    if (Code[At.Token].Directive)
      return Around.Argument != At.Token ||
             !isOneOf(Around.Keyword, {"define", "undef", "ifdef", "ifndef"});
    const auto After = Ends.upper_bound(At);
    return !All.isDead(At) &&
           (After == Ends.begin() || std::prev(After)->first.File != At.File ||
            std::prev(After)->second < At.Token);
  };
  for (size_t Count = 0; Count != Opened.size();) {
    Count = Opened.size();
    for (const Place Name : std::set(Opened))
      if (Stay.contains(All.text(Name)) ||
          llvm::any_of(
              All.occurrences(All.companions(Name.File), All.text(Name)),
              StillUses))
        Opened.erase(Name);
  }
}

/// `Shown` gains the arms, with offsets from the start of the result.
static std::string textOf(const ExpandedUse &Use,
                          std::vector<ShownArm> &Shown) {
  std::string Text;
  for (const auto &[Index, Arm] : llvm::enumerate(Use.Arms)) {
    if (Use.Arms.size() > 1)
      Text += Index + 1 == Use.Arms.size()
                  ? "\n#else\n"
                  : (Index ? "\n#elif " : "\n#if ") +
                        spellCondition(Arm.Condition) + "\n";
    // The blanks keep it apart from its neighbours.
    Text += ' ';
    ShownArm &Added =
        Shown.emplace_back(Place{Use.File, Arm.Use.First}, &Arm,
                           Use.Arms.size() == 1, unsigned(Text.size()));
    Text += spell(Arm.Pieces, &Added.Offsets);
    Added.End = Text.size();
  }
  return Text + (Use.Arms.size() > 1 ? "\n#endif\n" : " ");
}

Unfolded::Unfolded(const Sources &All, ExpandedUses &Expander,
                   const std::set<Place> &Uses)
    : All(All) {
  std::vector<const ExpandedUse *> Outermost;
  for (const Place At : Uses)
    if (Outermost.empty() || Outermost.back()->File != At.File ||
        Outermost.back()->tokens().Last < At.Token)
      Outermost.push_back(Expander.at(At));
  openDefinitions(Outermost);

  auto Replace = [&](FileId File, TokenRange Tokens, std::string Text) {
    const Lexed &Code = All[File];
    Changes.try_emplace(File, All.Files[File].Path, Code.Source.str())
        .first->second.Edits.push_back({Code[Tokens.First].Offset,
                                        unsigned(Code.text(Tokens).size()),
                                        std::move(Text)});
  };
  for (const ExpandedUse *Use : Outermost)
    Replace(Use->File, Use->tokens(), textOf(*Use, Arms[Use->File]));
  for (const Place Name : Opened)
    if (const Directive &Macro = All[Name.File].directiveOf(Name.Token);
        Macro.Body)
      Replace(Name.File, {Macro.Body, Macro.Tokens.Last}, "");

  for (auto &[File, Change] : Changes) {
    llvm::sort(Change.Edits, [](const Edit &A, const Edit &B) {
      return A.Offset < B.Offset;
    });
    const OffsetMap &Map = Moves.try_emplace(File, Change.Edits).first->second;
    for (ShownArm &Arm : Arms[File]) {
      const unsigned Base = Map.forward(All.offset(Arm.Use)).Offset;
      Arm.Start += Base;
      Arm.End += Base;
      for (unsigned &Offset : Arm.Offsets)
        Offset += Arm.Start;
    }
  }
}

OffsetMap::Moved Unfolded::back(FileId File, unsigned Offset) const {
  const auto Map = Moves.find(File);
  return Map == Moves.end() ? OffsetMap::Moved{Offset, true}
                            : Map->second.back(Offset);
}

std::pair<const ShownArm *, const Piece *>
Unfolded::pieceAt(FileId File, unsigned Offset) const {
  const auto InFile = Arms.find(File);
  if (InFile == Arms.end())
    return {};
  const auto Arm = llvm::partition_point(
      InFile->second, [&](const ShownArm &A) { return A.End <= Offset; });
  if (Arm == InFile->second.end() || Offset < Arm->Start)
    return {};
  return {&*Arm, &Arm->Of->Pieces[llvm::upper_bound(Arm->Offsets, Offset) -
                                  Arm->Offsets.begin() - 1]};
}

} // namespace texmigrate
