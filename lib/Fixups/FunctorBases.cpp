// thrust::unary_function and binary_function, which held only typedefs. The fix
// moves those into the class: older Thrust takes an iterator's type from them.

#include "Fixups/Rules.h"

namespace texmigrate {

/// The base with its access specifier and one of the separators beside it.
static Edit removingBase(const Lexed &Code, TokenId First, TokenId Last) {
  const TokenId Separator = Code.prev(First), After = Code.next(Last);
  const bool TakesComma = Code.is(Separator, ":") && Code.is(After, ",");
  unsigned From = Code[TakesComma ? First : Separator].Offset;
  const unsigned To =
      TakesComma ? Code[Code.next(After)].Offset : Code.end(Last);
  const unsigned Previous = Code.end(Code.prev(Separator));
  if (!TakesComma && Code.Source.slice(Previous, From).trim().empty())
    From = Previous;
  return {From, To - From, ""};
}

static bool declares(const Sources &All, FileId File, const Scope &Class,
                     StringRef Name) {
  const Lexed &Code = All[File];
  return llvm::any_of(All.occurrences(File, Name), [&](TokenId T) {
    return &Code.scopeOf(T) == &Class && !Code.qualifierOf(T) &&
           Code.isAny(Code.next(T), {";", "="});
  });
}

/// Each on a line of its own, unless the class or its macro is on one line.
static Edit addingMembers(const Lexed &Code, const Scope &Class,
                          ArrayRef<std::string> Members) {
  const StringRef Text = Code.Source;
  const unsigned Open = Code[Class.Open].Offset,
                 First = Code[Class.Open + 1].Offset;
  const bool IsOnOneLine =
      Code.macroAround(Class.Open) || nextLineStart(Text, Open) > First;
  std::string Indent = indentAt(Text, First).str();
  if (Indent == indentAt(Text, Code[Class.Close].Offset) &&
      Code.isAny(Class.Open + 1, {"public", "protected", "private", "}"}))
    Indent += "  ";
  std::string Added;
  for (const std::string &Member : Members)
    Added +=
        (IsOnOneLine ? " " : lineEndAt(Text, Open).str() + Indent) + Member;
  return {Open + 1, 0, Added};
}

static std::vector<Edit> dropBase(const Sources &All, Place Name,
                                  ArrayRef<StringRef> Typedefs) {
  const Lexed &Code = All[Name.File];
  const TokenId Open = Code.next(Name.Token),
                Close = Code.is(Open, "<") ? Code.closingAngle(Open) : 0;
  const auto Body = llvm::partition_point(
      Code.Scopes, [&](const Scope &S) { return S.Open < Name.Token; });
  if (!Close || Body == Code.Scopes.end() || Body->Is != Scope::Class ||
      Body->Head > Name.Token || !Body->Close ||
      Code[Body->Open].Branch != Code[Name.Token].Branch ||
      !Code.isAny(Code.next(Close), {"{", ","}))
    return {};
  // A constructor or a typedef in the class may name the base.
  if (llvm::any_of(All.occurrences(Name.File, All.text(Name)), [&](TokenId T) {
        return Code[T].Scope && &Code.scopeOf(T) == &*Body &&
               !Code.isAny(Code.statementStart(T), {"struct", "class"});
      }))
    return {};
  TokenId First = Code.qualifiedStart(Name.Token);
  if (Code.is(Code.prev(First), "public"))
    First = Code.prev(First);
  // In another base's arguments, the brackets before it do not balance.
  TokenId Head = Body->Name;
  while (Head && Head < First)
    Head = Code.next(Code.is(Head, "<") ? Code.closingAngle(Head) : Head);
  const auto Arguments = Code.items(Open, Close + 1, /*Angles=*/true);
  if (Head != First || !Code.isAny(Code.prev(First), {":", ","}) ||
      Arguments.size() != Typedefs.size() ||
      !llvm::all_of(Arguments, [](TokenRange R) { return bool(R); }))
    return {};

  SmallVector<std::string> Members;
  for (const auto &[Typedef, Argument] : llvm::zip(Typedefs, Arguments)) {
    // The last argument ends in the closing bracket, which may be part of `>>`.
    const std::string Type = Code.spell(Argument);
    if (!declares(All, Name.File, *Body, Typedef))
      Members.push_back(
          ("using " + Typedef + " = " +
           StringRef(Type).drop_back(Argument.Last == Close).rtrim() + ";")
              .str());
  }
  TokenId Key = Body->Name;
  while (Key && !Code.isAny(Key, {"class", "struct"}))
    Key = Code.prev(Key);
  if (!Members.empty() && Code.is(Key, "class")) {
    Members.insert(Members.begin(), "public:");
    if (!Code.isAny(Body->Open + 1, {"public", "protected", "private", "}"}))
      Members.emplace_back("private:");
  }
  return {removingBase(Code, First, Close),
          addingMembers(Code, *Body, Members)};
}

void findFunctorBases(SourceSearch &Search) {
  auto Find = [&](StringRef Base, ArrayRef<StringRef> Typedefs) {
    for (const Place At : Search.usesInLibrary("thrust", Base))
      Search
          .report(At, "removed Thrust base class",
                  "drop it, and declare result_type and the argument types in "
                  "the class")
          .Fix = dropBase(Search.All, At, Typedefs);
  };
  Find("unary_function", {"argument_type", "result_type"});
  Find("binary_function",
       {"first_argument_type", "second_argument_type", "result_type"});
}

} // namespace texmigrate
