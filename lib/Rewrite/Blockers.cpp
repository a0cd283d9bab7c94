#include "Rewrite/Blockers.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// The device is known if the last call to fill the variable always runs before the use, and its device is a number or a name that keeps its value.
static void findDevice(Sources &All, BlockerUse &Use) {
  const Lexed &Code = All[Use.File];
  const Scope *Function = Code.enclosing(Use.Token, Scope::Function);
  const TokenId Variable = Code.prev(Code.prev(Use.Token));
  if (!Function || !Code.is(Code.prev(Use.Token), ".") || Code.isMemberOrQualified(Variable) || Code.isModified(Use.Token) ||
      Code.is(Code.prev(Variable), "&"))
    return;
  TokenId Filled = 0;
  for (const TokenId T : All.occurrences(Use.File, Code.text(Variable)))
    if (T > Function->Open && T < Variable && !Code.is(Code.next(T), ".") && (Code.isModified(T) || Code.followsType(T)))
      Filled = T;
  const TokenId Open = Code[Filled].Bracket, Device = Code.next(Code.next(Filled));
  if (!Code.is(Code.calleeOf(Open), "cudaGetDeviceProperties") || !Code.is(Code.next(Device), ")") ||
      Code.scopeOf(Filled).Close < Variable || Code[Filled].Branch > Code[Variable].Branch)
    return;
  TokenId Statement = Filled;
  while (Code[Statement].Bracket)
    Statement = Code[Statement].Bracket;
  if (Code.isAny(Code.statementStart(Statement), {"else", "for", "while"}) ||
      (Code.is(Code.statementStart(Statement), "if") && Code.prev(Statement) != Code.statementStart(Statement)))
    return;
  // A loop can carry a later change back to the use.
  TokenId Until = Variable;
  for (const Scope *S = &Code.scopeOf(Variable); S->Open > Filled; S = &Code.Scopes[S->Parent])
    if (Code.isAny(Code.calleeOf(Code[Code.prev(S->Open)].Bracket), {"for", "while"}) || Code.is(Code.prev(S->Open), "do"))
      Until = S->Close;
  for (TokenId T = Device + 1; T < Until; ++T)
    if (Code.isName(T) && (Code.text(T) == Code.text(Device) || Code.text(T) == Code.text(Variable)) && (Code.isModified(T) || Code.followsType(T)) && !Code.is(Code.next(T), "."))
      return;
  Use.Device = Code.text(Device);
  Use.Variable = Variable;
  Use.IsFixable = !Use.What->Replacement.empty() && llvm::none_of(All.Files.unitsOf(Use.File), [&](FileId Main) { return All.Files[Main].Kind == FileKind::C; });
}

static bool matches(Sources &All, BlockerUse &Use) {
  const Lexed &Code = All[Use.File];
  const TokenId T = Use.Token;
  if (All.isDead({Use.File, T}) || isOnlyForOldCuda(Code, Code[T].Branch) || (Code[T].Directive && !Code.macroAround(T)))
    return false;
  switch (Use.What->Is) {
  case Blocker::Function:
    return Use.IsFixable = !Code.isMemberOrQualified(T) && !Code.followsType(T);
  case Blocker::Keyword:
    // `register int x asm("r0")` needs the word, and so does `register x`, which means int.
    for (TokenId Next = T; Next && !Code.isAny(Next, {";", ")", "="}); Next = Code.next(Next))
      if (Code.isAny(Next, {"asm", "__asm__"}))
        return false;
    Use.IsFixable = Code.isName(Code.next(T)) && !Code.isAny(Code.next(Code.next(T)), {"=", ";", ","});
    Use.IsFixable |= Code.isName(Code.prev(T)) && Code.followsType(T);
    return true;
  case Blocker::Call:
    return Code.is(Code.next(T), "(") && !Code.followsType(T);
  case Blocker::Word:
    return Code.spell({Code.qualifiedStart(T), T}) == Use.What->Name;
  case Blocker::DeviceProperty:
    if (!Code.isAny(Code.prev(T), {".", "->"}) ||
        !(All.mayMention(Use.File, "cudaDeviceProp") || Code.text(Code.prev(Code.prev(T))).contains_insensitive("prop")))
      return false;
    findDevice(All, Use);
    return true;
  case Blocker::Header:
  case Blocker::Architecture:
    break;
  }
  return false;
}

static void findArchitectures(Sources &All, FileId File, const Blocker &What, std::vector<BlockerUse> &Result) {
  const StringRef Text = All.Files.text(File);
  forEachWord(Text, [&](StringRef Word) {
    const unsigned Offset = Word.begin() - Text.begin();
    if (unsigned Number; Word.starts_with(What.Name) && !Word.substr(What.Name.size()).getAsInteger(10, Number) && Number >= 10 &&
                         Number < 75 && !Text.slice(lineStart(Text, Offset), Offset).contains('#'))
      Result.push_back({&What, File, Offset, unsigned(Word.size())});
  });
}

std::vector<BlockerUse> findBlockers(Sources &All) {
  std::vector<BlockerUse> Result;
  for (const Blocker &What : otherBlockers()) {
    if (What.Is == Blocker::Architecture) {
      for (const FileId File : llvm::seq(All.Files.size()))
        if (All.Files[File].Editable && All.Files[File].Kind == FileKind::Build)
          findArchitectures(All, File, What, Result);
      continue;
    }
    const StringRef Word = What.Name.contains("::") ? What.Name.split("::").second : StringRef(What.Name);
    for (const FileId File : All.filesMentioning(What.Name)) {
      const SourceFile &Source = All.Files[File];
      if (!Source.Editable || !isCFamily(Source.Kind))
        continue;
      if (What.Is == Blocker::Header) {
        for (const Include &Next : All.Files.includes(File))
          if (Next.Name == What.Name)
            Result.push_back({&What, File, Next.Offset, 0});
        continue;
      }
      if (What.Is == Blocker::Keyword && llvm::none_of(All.Files.unitsOf(File), [&](FileId Main) { return All.Files[Main].Kind <= FileKind::CudaHeader; }))
        continue;
      for (const TokenId T : All.occurrences(File, Word))
        if (BlockerUse Use{&What, File, All.offset({File, T}), unsigned(Word.size()), T}; matches(All, Use))
          Result.push_back(std::move(Use));
    }
  }
  return Result;
}

void fixBlockers(Editor &Edits, ArrayRef<BlockerUse> Uses) {
  for (const BlockerUse &Use : Uses) {
    const Place At{Use.File, Use.Token};
    if (!Use.IsFixable || Edits.isGone(At))
      continue;
    if (Use.What->Is == Blocker::Keyword)
      Edits.removeWord(At);
    else if (Use.What->Is == Blocker::Function)
      Edits.replace(At, Use.What->Replacement);
    else
      // In place, so that it is evaluated when the field was, even in a condition.
      Edits.replace(Use.File, {Use.Variable, Use.Token},
                    "[](int device) { int value = 0; cudaDeviceGetAttribute(&value, " + Use.What->Replacement +
                        ", device); return value; }(" + Use.Device + ")");
  }
}

} // namespace texmigrate
