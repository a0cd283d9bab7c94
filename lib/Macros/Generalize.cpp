#include "Macros/Generalize.h"
#include "clang/Basic/CharInfo.h"

namespace texmigrate {

/// From the most general text to the least.
enum class Reach { Spelled, SpelledOrPasted, TextureNames, Nothing };

/// How the frame's macro spells each thing that it does not spell outright.
static Spellings spellingsIn(const Instance &Of) {
  const Frame &Entered = Of.In->Frames[Of.Frame];
  const Lexed &Code = *Entered.Of.Code;
  Spellings Result;
  for (const auto &[Name, Value] :
       llvm::zip(Entered.Of.macro().Parameters, Entered.Arguments))
    if (!Value.empty() && !clang::isDigit(Value.front()))
      Result.try_emplace(Value, Name);
  const ArrayRef<Piece> Pieces = Of.In->Pieces;
  for (const auto &[Index, Next] : llvm::enumerate(Pieces))
    for (const Origin &From : Next.Origins) {
      auto Shares = [&](size_t Other) {
        return Other < Pieces.size() &&
               llvm::is_contained(Pieces[Other].Origins, From);
      };
      if (Next.IsName && From.Frame == Of.Frame && !Shares(Index - 1) &&
          !Shares(Index + 1) && Code.spell(From.Tokens) != Next.Text)
        Result.try_emplace(Next.Text, Code.spell(From.Tokens));
    }
  return Result;
}

/// The same for the element types of the textures that the frame declares.
static Spellings elementTypesIn(const Instance &Of) {
  const Lexed &Code = *Of.In->Frames[Of.Frame].Of.Code;
  const ArrayRef<Piece> Pieces = Of.In->Pieces;
  Spellings Result;
  for (size_t First = 2; First < Pieces.size(); ++First) {
    if (Pieces[First - 1].Text != "<" ||
        !isOneOf(Pieces[First - 2].Text,
                 {"texture", "Texture", "BoundCudaTexture"}))
      continue;
    for (const Origin &From : Pieces[First].Origins)
      if (From.Frame == Of.Frame &&
          !llvm::is_contained(Pieces[First - 1].Origins, From))
        Result.try_emplace(
            spell(Pieces.drop_front(First).take_while([&](const Piece &Next) {
              return llvm::is_contained(Next.Origins, From);
            })),
            Code.spell(From.Tokens));
  }
  return Result;
}

/// Spells the names of textures that hold an argument by pasting it.
static void addPasted(const Instance &Of, const std::set<std::string> &Textures,
                      Spellings &Known) {
  const Frame &Entered = Of.In->Frames[Of.Frame];
  for (const std::string &Texture : Textures)
    for (const auto &[Name, Value] :
         llvm::zip(Entered.Of.macro().Parameters, Entered.Arguments)) {
      const size_t At = Value.empty() || !StringRef(Of.Text).contains(Texture)
                            ? std::string::npos
                        : StringRef(Texture).starts_with(Value) &&
                                !StringRef(Texture).ends_with(Value)
                            ? 0
                            : Texture.rfind(Value);
      if (At == std::string::npos)
        continue;
      const std::string Before = Texture.substr(0, At),
                        After = Texture.substr(At + Value.size());
      Known.try_emplace(Texture, (Before.empty() ? "" : Before + "##") +
                                     Name.str() +
                                     (After.empty() ? "" : "##" + After));
    }
}

std::string respell(StringRef Text, const Spellings &Known,
                    const Spellings &Types) {
  auto IsInWord = [](char C) { return clang::isAsciiIdentifierContinue(C); };
  std::string Result;
  for (StringRef Rest = Text; !Rest.empty();) {
    const Spellings &Fitting =
        Result.ends_with('<') && !Result.ends_with("<<") ? Types : Known;
    // In this order, a longer text comes before one that it starts with.
    const auto Match =
        llvm::find_if(llvm::reverse(Fitting), [&](const auto &Pair) {
          return Rest.starts_with(Pair.first) &&
                 Rest.substr(Pair.first.size()).take_while(IsInWord).empty();
        });
    const bool IsKnown = Match != Fitting.rend();
    const size_t Size =
        IsKnown ? Match->first.size()
                : std::max<size_t>(Rest.take_while(IsInWord).size(), 1);
    Result += IsKnown ? Match->second : Rest.take_front(Size).str();
    Rest = Rest.drop_front(Size);
  }
  return Result;
}

static std::string generalizeOne(const Instance &Of, Reach How,
                                 const std::set<std::string> &Textures) {
  Spellings Known = How == Reach::Nothing ? Spellings() : spellingsIn(Of);
  if (How == Reach::SpelledOrPasted || How == Reach::TextureNames)
    addPasted(Of, Textures, Known);
  if (How == Reach::TextureNames)
    std::erase_if(Known, [&](const auto &Pair) {
      return !Textures.contains(Pair.first);
    });
  // An argument that happens to be a fetch's type need not stay so.
  const Spellings Types =
      How < Reach::TextureNames ? elementTypesIn(Of) : Spellings();
  return respell(Of.Text, Known, Types);
}

std::optional<std::string> generalize(ArrayRef<Instance> Instances,
                                      const std::set<std::string> &Textures) {
  for (const Reach How : {Reach::Spelled, Reach::SpelledOrPasted,
                          Reach::TextureNames, Reach::Nothing}) {
    std::string Text = generalizeOne(Instances.front(), How, Textures);
    if (llvm::all_of(Instances.drop_front(), [&](const Instance &Next) {
          return generalizeOne(Next, How, Textures) == Text;
        }))
      return Text;
  }
  return std::nullopt;
}

} // namespace texmigrate
