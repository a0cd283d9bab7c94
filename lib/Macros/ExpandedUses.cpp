#include "Macros/ExpandedUses.h"
#include "Macros/Copies.h"
#include "Scan/Suppressions.h"
#include "Syntax/Macros.h"

namespace texmigrate {

/// Each arm costs a parse.
constexpr size_t MostArms = 4;

/// The name in the #define around `At`, if there is one.
static Place definitionAround(const Sources &All, Place At) {
  const Directive *Macro = All[At.File].macroAround(At.Token);
  return {At.File, Macro ? Macro->Argument : 0};
}

ExpandedUses::ExpandedUses(Sources &All, const Survey &Found) : All(All) {
  for (const Declaration &Next : Found.Declarations)
    if (Next.InMacro)
      Declaring.insert(definitionAround(All, Next.place()));
  for (const Declaration &Next : Found.Declarations)
    Textures.insert(Next.Identifier);
  Suppressions Comments(All);
  for (const Site &Next : Found.Sites)
    if (const Place Macro = definitionAround(All, Next.At);
        Macro && (Next.OnlyForOldCuda || Comments.isSuppressed(Next.At) ||
                  Found.Others->mayShare(Macro.File)))
      Guarded.insert(Macro);
  for (const Place At : Found.Fetches)
    if (const Place Macro = definitionAround(All, At);
        Macro && Comments.isSuppressed(At))
      Guarded.insert(Macro);
}

ArrayRef<Place> ExpandedUses::definitionsOf(FileId From, StringRef Name) {
  const auto [Entry, IsNew] = Definitions.try_emplace({From, Name.str()});
  if (IsNew) {
    Entry->second = All.macrosNamed(All.companions(From), Name);
    llvm::erase_if(Entry->second, [&](Place At) { return All.isDead(At); });
  }
  return Entry->second;
}

static bool pastesAt(const Lexed &Code, TokenId T) {
  return Code.is(T, "##") && !Code.is(Code.prev(T), ",");
}

bool ExpandedUses::hidesSomething(FileId From, StringRef Name) {
  const auto [Entry, IsNew] = Hiding.try_emplace({From, Name.str()});
  if (!IsNew)
    return Entry->second;
  if (Textures.contains(namePickedBy(All, From, Name)))
    return Entry->second = true;
  return Entry->second = llvm::any_of(definitionsOf(From, Name), [&](Place At) {
           const Lexed &Code = All[At.File];
           const Directive &Macro = Code.directiveOf(At.Token);
           for (TokenId T = Macro.Body; T; T = Code.next(T))
             if (pastesAt(Code, T) || Code.opensLaunch(T) ||
                 (Macro.FunctionLike &&
                  Code.isAny(T, {"__global__", "__device__"})) ||
                 (Code.isName(T) && !Code.isMacroParameter(T) &&
                  hidesSomething(From, Code.text(T))))
               return true;
           return Declaring.contains(At);
         });
}

static bool excludeEachOther(const Conjunction &A, const Conjunction &B) {
  return llvm::any_of(
      A, [&](const Literal &L) { return B.contains({L.first, !L.second}); });
}

bool ExpandedUses::canExpand(Place Definition) const {
  const Lexed &Home = All[Definition.File];
  const TokenId Body = Home.directiveOf(Definition.Token).Body;
  const bool HasNamedPack =
      Body && Home.is(Body - 2, "...") && Home.isName(Body - 3);
  return !HasNamedPack && !Guarded.contains(Definition);
}

/// Empty unless they are arms of an #if, of which one is sure to count.
std::vector<Place> ExpandedUses::definitionsReaching(Place Use,
                                                     StringRef Name) {
  const Lexed &Code = All[Use.File];
  if (const Place At = definitionInCopy(All, Use.File, Name))
    return canExpand(At) ? std::vector{At} : std::vector<Place>();
  std::vector<Place> Result = definitionsOf(Use.File, Name).vec();
  auto IsAlwaysPassed = [&](TokenId T) {
    return T < Use.Token &&
           Code.isWithinBranch(Code[Use.Token].Branch, Code[T].Branch);
  };
  // The use's own file may settle it, as in `#define X ... LIST ... #undef X`.
  for (const TokenId T : All.occurrences(Use.File, Name)) {
    const Directive &Around = Code.directiveOf(T);
    if (Around.Argument != T || !isOneOf(Around.Keyword, {"define", "undef"}) ||
        !IsAlwaysPassed(T))
      continue;
    llvm::erase_if(Result, [&](Place At) {
      return At.File == Use.File
                 ? At.Token < T || At.Token > Use.Token
                 : llvm::none_of(Code.Directives, [&](const Directive &D) {
                     return D.Keyword == "include" && T < D.Argument &&
                            D.Argument < Use.Token;
                   });
    });
  }
  const Conjunction Here = conditionsOf(Code, Code[Use.Token].Branch);
  std::vector<Conjunction> Conditions;
  llvm::erase_if(Result, [&](Place At) {
    Conjunction Own = conditionsOf(All[At.File], All[At.File][At.Token].Branch);
    if (At.File == Use.File && excludeEachOther(Own, Here))
      return true;
    Conditions.push_back(std::move(Own));
    return false;
  });
  for (const auto &[Index, At] : llvm::enumerate(Result)) {
    if (At.File != Result.front().File || !canExpand(At) ||
        (At.File == Use.File && At.Token > Use.Token) ||
        Conditions[Index].contains({("defined(" + Name + ")").str(), false}) ||
        llvm::any_of(ArrayRef(Conditions).take_front(Index),
                     [&, Index = Index](const Conjunction &Earlier) {
                       return !excludeEachOther(Earlier, Conditions[Index]);
                     }))
      return {};
  }
  // Without its definition, an object-like macro is a name like any other.
  if (llvm::any_of(Result,
                   [&](Place At) {
                     return !All[At.File].directiveOf(At.Token).FunctionLike;
                   }) &&
      !implies(Here, Conditions))
    return {};
  return Result.empty() || flagsMayDefine(All, Use.File, Name)
             ? std::vector<Place>()
             : Result;
}

/// The search for all arms of one use.
class ExpandedUses::Attempt {
public:
  Attempt(ExpandedUses &Uses, Place Use)
      : Uses(Uses), All(Uses.All), Use(Use), Entered{All.text(Use).str()} {}

  std::optional<ExpandedUse> run() {
    for (size_t Count = 0; Count != Entered.size();) {
      Count = Entered.size();
      Result.Arms.clear();
      Choices.clear();
      do {
        if (!addArm())
          return std::nullopt;
      } while (Entered.size() == Count && chooseNext());
    }
    return std::move(Result);
  }

private:
  struct Choice {
    std::string Name;
    std::vector<Place> Among;
    size_t Taken = 0;
  };

  Definition find(StringRef Name) {
    if (!Entered.contains(Name.str()) && !Uses.hidesSomething(Use.File, Name))
      return {};
    auto Made = llvm::find_if(
        Choices, [&](const Choice &Next) { return Next.Name == Name; });
    if (Made == Choices.end())
      Made = Choices.insert(Made,
                            {Name.str(), Uses.definitionsReaching(Use, Name)});
    if (Made->Among.empty())
      return {};
    const Place At = Made->Among[Made->Taken];
    return {At.File, &All[At.File], At.Token};
  }

  bool chooseNext() {
    while (!Choices.empty() &&
           ++Choices.back().Taken >= Choices.back().Among.size())
      Choices.pop_back();
    return !Choices.empty();
  }

  /// A macro that is handed one that hides something, as in `LIST(DECLARE)`.
  void enterLists(ArrayRef<Piece> Pieces) {
    SmallVector<StringRef> Callees;
    for (const auto &[Index, Next] : llvm::enumerate(Pieces)) {
      if (Next.Text == "(")
        Callees.push_back(Index ? StringRef(Pieces[Index - 1].Text) : "");
      else if (Next.Text == ")" && !Callees.empty())
        Callees.pop_back();
      else if (Next.IsName && !Callees.empty() &&
               Uses.hidesSomething(Use.File, Next.Text) &&
               !Uses.definitionsOf(Use.File, Callees.back()).empty())
        Entered.emplace(Callees.back());
    }
  }

  bool isTested(StringRef Name) const {
    return llvm::any_of(
        All.occurrences(All.companions(Use.File), Name), [&](Place At) {
          return isOneOf(All[At.File].directiveOf(At.Token).Keyword,
                         {"if", "elif", "ifdef", "ifndef"});
        });
  }

  bool addArm() {
    std::optional<Expansion> Made =
        expand(All[Use.File], Use.Token,
               [this](StringRef Name) { return find(Name); });
    if (!Made || Made->Frames.size() == 1)
      return false;
    const size_t Count = Entered.size();
    enterLists(Made->Pieces);
    // As in `#define NAME FIRST_NAME`.
    if (Made->Pieces.size() == 1 &&
        definitionInCopy(All, Use.File, Made->Pieces.front().Text))
      Entered.insert(Made->Pieces.front().Text);
    for (const std::string &Name : Made->PassedOver)
      if (Uses.definitionsOf(Use.File, Name).empty()
              ? flagsMayDefine(All, Use.File, Name) || isTested(Name) ||
                    StringRef(Name).starts_with("__")
              : !Entered.insert(Name).second && Entered.size() == Count)
        return false;
    Conjunction Condition;
    for (const Choice &Next : Choices)
      if (Next.Among.size() > 1) {
        const Lexed &Home = All[Next.Among.front().File];
        Condition.merge(
            conditionsOf(Home, Home[Next.Among[Next.Taken].Token].Branch));
      }
    // Two macros that one #if defines go together.
    if (excludeEachOther(Condition, Condition))
      return ++Impossible <= MostArms * MostArms;
    Result.Arms.push_back({std::move(*Made), std::move(Condition)});
    return Result.Arms.size() <= MostArms &&
           Result.Arms.back().Use.Last == Result.tokens().Last;
  }

  ExpandedUses &Uses;
  const Sources &All;
  const Place Use;
  std::set<std::string> Entered; ///< Although they hide nothing.
  std::vector<Choice> Choices;   ///< In the order in which they were met.
  size_t Impossible = 0;
  ExpandedUse Result{Use.File};
};

const ExpandedUse *ExpandedUses::at(Place At) {
  const auto [Entry, IsNew] = Known.try_emplace(At);
  if (IsNew && !All[At.File][At.Token].Directive &&
      All[At.File].isName(At.Token))
    Entry->second = Attempt(*this, At).run();
  return Entry->second && !Entry->second->Arms.empty() ? &*Entry->second
                                                       : nullptr;
}

/// The macro that calls another's name in the end, as `LIST` in `LIST(NAME)`.
static Place callerOf(const Sources &All, Place At) {
  const Lexed &Code = All[At.File];
  const TokenId Callee = Code.calleeOf(Code[At.Token].Bracket);
  const ArrayRef<FileId> Within = All.companions(At.File);
  return Code.isWholeArgument({At.Token, At.Token}) &&
                 isFunctionLikeMacro(All, Within, All.text(At)) &&
                 isFunctionLikeMacro(All, Within, Code.text(Callee))
             ? Place{At.File, Callee}
             : At;
}

std::vector<Place> ExpandedUses::leadingTo(ArrayRef<Place> Tokens,
                                           ArrayRef<FileId> Within) const {
  std::vector<Place> Result;
  for (const Place Use : plainUsesOf(All, Within, Tokens))
    Result.push_back(callerOf(All, Use));
  return Result;
}

ArrayRef<Place> ExpandedUses::pasting(const std::vector<FileId> &Within) {
  const auto [Entry, IsNew] = Pasting.try_emplace(Within);
  if (!IsNew)
    return Entry->second;
  std::vector<Place> Operators;
  for (const FileId File : Within)
    if (All.hasPastes(File))
      for (const Directive &Macro : All[File].Directives)
        for (TokenId T = Macro.Body; T; T = All[File].next(T))
          if (pastesAt(All[File], T))
            Operators.push_back({File, T});
  Entry->second = leadingTo(Operators, Within);
  sortUnique(Entry->second);
  return Entry->second;
}

} // namespace texmigrate
