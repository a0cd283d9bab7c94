#include "Fixups/MacroArguments.h"
#include "llvm/ADT/SetVector.h"

namespace texmigrate {

/// For the argument that holds `Part`, of the call that `Open` starts.
static std::vector<Place> parametersFor(const Sources &All, Place Part,
                                        TokenId Open) {
  const Lexed &Code = All[Part.File];
  if (!Code.is(Open, "(") || !Code.isName(Code.prev(Open)))
    return {};
  const size_t Index = llvm::count_if(
      Code.items(Open, Code.closing(Open)),
      [&](TokenRange Earlier) { return Earlier.Last < Part.Token; });
  std::vector<Place> Result;
  for (const Place Name :
       All.macrosNamed(All.companions(Part.File), Code.text(Code.prev(Open)))) {
    const Lexed &Other = All[Name.File];
    const Directive &Macro = Other.directiveOf(Name.Token);
    for (TokenId T = Macro.Body; T && T <= Macro.Tokens.Last; ++T)
      if (Index < Macro.Parameters.size() && Macro.Parameters[Index] != "..."
              ? Other.is(T, Macro.Parameters[Index])
              : Other.is(T, "__VA_ARGS__"))
        Result.push_back({Name.File, T});
  }
  return Result;
}

static std::vector<Place> follow(const Sources &All, Place Start,
                                 bool OnlyWhole) {
  llvm::SetVector<Place, std::vector<Place>, std::set<Place>> Reached;
  Reached.insert(Start);
  for (size_t Done = 0; Done < Reached.size(); ++Done) {
    const Place At = Reached[Done];
    const Lexed &Code = All[At.File];
    if (OnlyWhole && !Code.isWholeArgument({At.Token, At.Token}))
      continue;
    for (TokenId Open = Code[At.Token].Bracket; Open;
         Open = OnlyWhole ? 0 : Code[Open].Bracket)
      Reached.insert_range(parametersFor(All, At, Open));
  }
  return {std::next(Reached.begin()), Reached.end()};
}

std::vector<Place> substitutionsOf(const Sources &All, Place Argument) {
  return follow(All, Argument, /*OnlyWhole=*/true);
}

bool becomesLabel(const Sources &All, Place Part) {
  return llvm::any_of(follow(All, Part, /*OnlyWhole=*/false), [&](Place At) {
    const Lexed &Code = All[At.File];
    const Directive &Macro = Code.directiveOf(At.Token);
    return Code.is(Code.prev(At.Token), "#") &&
           llvm::none_of(
               llvm::seq_inclusive(Macro.Body, Macro.Tokens.Last),
               [&](TokenId T) { return Code.isAny(T, {"if", "?", "||"}); });
  });
}

} // namespace texmigrate
