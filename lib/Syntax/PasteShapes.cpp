#include "Syntax/PasteShapes.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// `Macro` starts at the name in a #define, and may go on past its end.
static void addShapes(StringRef Macro, std::vector<std::string> &Shapes) {
  SmallVector<StringRef> Parameters = {"__VA_ARGS__"};
  if (const StringRef List =
          Macro.drop_until([](char C) { return C == '(' || llvm::isSpace(C); });
      List.starts_with("("))
    forEachWord(List.split(')').first,
                [&](StringRef Word) { Parameters.push_back(Word); });
  auto Spell = [&](StringRef Word) {
    return llvm::is_contained(Parameters, Word) ? "*" : Word;
  };
  auto IsInWord = [](char C) { return llvm::isAlnum(C) || C == '_'; };
  auto IsGap = [](char C) { return llvm::isSpace(C) || C == '\\'; };
  const std::string_view Text = Macro;
  StringRef Right;
  for (size_t At = Text.find("##"); At != Text.npos;
       At = Text.find("##", At + 2)) {
    const auto End = std::find_if_not(std::reverse_iterator(Macro.begin() + At),
                                      Macro.rend(), IsGap);
    const char *Start = std::find_if_not(End, Macro.rend(), IsInWord).base();
    const bool GoesOn = Start == Right.begin();
    Right = Macro.substr(At + 2).drop_while(IsGap).take_while(IsInWord);
    if (Start == End.base() || Right.empty()) {
      Right = {};
      continue;
    }
    if (!GoesOn)
      Shapes.emplace_back(Spell(StringRef(Start, End.base() - Start)));
    Shapes.back() += Spell(Right);
  }
}

const std::vector<std::string> &PasteShapes::shapesIn(FileId File) {
  const auto [Known, IsNew] = ByFile.try_emplace(File);
  std::vector<std::string> &Shapes = Known->second;
  if (!IsNew)
    return Shapes;
  All.Files.peek(File, [&](StringRef Text) {
    StringRef Macro;
    auto EndMacroAt = [&](const char *End) {
      if (const StringRef Body = Macro.take_front(End - Macro.begin());
          holdsRare(Body, "##"))
        addShapes(Body, Shapes);
      Macro = {};
    };
    forEachDirectiveLine(Text,
                         [&](size_t At, StringRef Keyword, StringRef Rest) {
                           if (Keyword != "define")
                             return;
                           EndMacroAt(Text.begin() + At);
                           Macro = Rest;
                         });
    EndMacroAt(Text.end());
  });
  sortUnique(Shapes);
  return Shapes;
}

namespace {

class Matcher {
public:
  Matcher(const Sources &All, ArrayRef<FileId> Within,
          ArrayRef<const std::vector<std::string> *> Shapes)
      : All(All), Within(Within), Shapes(Shapes) {}

  bool isMade(StringRef Text) {
    // The entry starts as false, which ends the recursion on empty arguments.
    const auto [Known, IsNew] = Made.try_emplace(Text);
    if (IsNew)
      Known->second = llvm::any_of(Shapes, [&](const auto *OfFile) {
        return llvm::any_of(*OfFile, [&](StringRef Shape) {
          return (Shape.ends_with("*") || Shape.ends_with(Text.take_back())) &&
                 fits(Shape, Text);
        });
      });
    return Known->second;
  }

  /// A shape says too little about the name to go by.
  bool IsInDoubt = false;

private:
  bool fits(StringRef Shape, StringRef Text) {
    const auto [Start, Rest] = Shape.split('*');
    if (Start == Shape)
      return Text == Shape;
    if (!Text.consume_front(Start))
      return false;
    // Two arguments in a row can spell nearly anything.
    if (Rest.starts_with("*") || Rest.count('*') > 2) {
      IsInDoubt |= Text.ends_with(Shape.rsplit('*').second);
      return false;
    }
    return llvm::any_of(llvm::seq(Text.size() + 1),
                        [&, Rest = Rest](size_t Length) {
                          return fits(Rest, Text.drop_front(Length)) &&
                                 mayBeArgument(Text.take_front(Length));
                        });
  }

  bool mayBeArgument(StringRef Text) {
    auto IsHandedOn = [&](FileId File) {
      return llvm::any_of(All.occurrences(File, Text), [&](TokenId T) {
        const Lexed &Code = All[File];
        const TokenId Callee = Code.calleeOf(Code[T].Bracket);
        return Code.macroAround(T) ||
               (Callee && !All.macrosNamed(Within, Code.text(Callee)).empty());
      });
    };
    return Text.empty() || llvm::isDigit(Text.front()) || isMade(Text) ||
           llvm::any_of(Within, IsHandedOn);
  }

  const Sources &All;
  const ArrayRef<FileId> Within;
  const ArrayRef<const std::vector<std::string> *> Shapes;
  std::map<StringRef, bool> Made;
};

} // namespace

bool PasteShapes::mayMake(StringRef Name, ArrayRef<FileId> Within) {
  SmallVector<const std::vector<std::string> *> Shapes;
  for (const FileId File : Within)
    if (All.hasPastes(File))
      Shapes.push_back(&shapesIn(File));
  Matcher Guess(All, Within, Shapes);
  return Guess.isMade(Name) ||
         (Guess.IsInDoubt && All.pastes(Within).canMake(Name));
}

} // namespace texmigrate
