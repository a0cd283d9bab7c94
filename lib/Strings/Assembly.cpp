#include "Strings/Assembly.h"
#include "Scan/Suppressions.h"

namespace texmigrate {

std::vector<Edit> Assembly::edits(Spelling Operand) const {
  std::vector<Edit> Result;
  std::vector<std::string> Passed;
  std::string Added;
  for (const Edit &Name : Names) {
    const std::optional<std::string> Handle = Operand(Name.Text);
    if (!Handle)
      continue;
    const size_t Index = llvm::find(Passed, Name.Text) - Passed.begin();
    if (Index == Passed.size()) {
      Added +=
          (Passed.empty() ? Separator.str() : ", ") + "\"l\"(" + *Handle + ")";
      Passed.push_back(Name.Text);
    }
    Result.push_back(
        {Name.Offset, Name.Length, "%" + std::to_string(Operands + Index)});
  }
  if (!Passed.empty())
    Result.push_back({End, 0, Added});
  return Result;
}

/// Fails unless every operand is plainly `"c"(value)`, since one that a macro
/// or a branch adds would change the count.
static std::optional<Assembly> readOperands(const Lexed &Code, TokenId Open) {
  const TokenId Close = Code.closing(Open);
  if (!Close || Code[Close].Branch != Code[Open].Branch)
    return std::nullopt;
  for (const TokenId T : llvm::seq(Open, Close))
    if (Code[T].Directive != Code[Open].Directive)
      return std::nullopt;

  TokenId T = Open + 1;
  while (Code[T].Is == Token::String)
    ++T;
  Assembly Result{{}, 0, 0, ""};
  unsigned Colons = 0;
  for (; T != Close; ++T) {
    const unsigned More = Code.text(T).count(':');
    if (Code[T].Is == Token::Punctuation && More) {
      // The clobbers follow. After `::` there is no place for an input.
      if (Colons + More > 2 && Colons < 2)
        return std::nullopt;
      if (Colons == 2)
        break;
      Colons += More;
      Result.Separator = Colons == 1 ? " : " : " ";
    } else if (Colons && Code[T].Is == Token::String && Code.is(T + 1, "(") &&
               Code.closing(T + 1)) {
      T = Code.closing(T + 1);
      ++Result.Operands;
      Result.Separator = Colons == 1 ? " : " : ", ";
    } else if (!Code.is(T, ",")) {
      return std::nullopt;
    }
    Result.End = Code.end(T);
  }
  // Without a colon, a `%` in the text would come to mean an operand.
  return Colons ? std::optional(Result) : std::nullopt;
}

/// PTX sees every global of its module. C++ sees only what was declared before,
/// and is not hidden by a local variable.
static bool isVisible(const Sources &All, const Survey &Found, Place At,
                      StringRef Name) {
  const Lexed &Code = All[At.File];
  if (const Scope *Function = Code.enclosing(At.Token, Scope::Function))
    for (const TokenId T : All.occurrences(At.File, Name))
      if (T > Function->Head && T < At.Token && Code.followsType(T))
        return false;
  return llvm::any_of(Found.Declarations, [&](const Declaration &D) {
    if (D.Identifier != Name || D.isMember() || D.IsArray ||
        !D.Namespace.empty() || Found.isConverted(D))
      return false;
    return D.File == At.File
               ? D.Name.Last < At.Token || Code.macroAround(At.Token)
               : llvm::binary_search(All.companions(At.File), D.File);
  });
}

std::map<FileId, std::vector<Assembly>> findAssembly(Sources &All,
                                                     const Survey &Found) {
  Suppressions Comments(All);
  std::map<Place, std::vector<Edit>> NamesByStatement;
  for (const Diagnostic &Next : Found.Foreign) {
    const std::optional<FileId> File = All.Files.find(Next.Path);
    if (Next.Code != code::InlinePtx || !File || !All.Files[*File].Editable ||
        Comments.isSuppressed(*File, Next.Offset))
      continue;
    const Lexed &Code = All[*File];
    const Token &Holder = Code[Code.tokenAt(Next.Offset)];
    if (Holder.Is != Token::String)
      continue;
    const Place Open{*File, Holder.Bracket};
    const StringRef Name = Code.Source.substr(Next.Offset, Next.Length);
    if (Open && isVisible(All, Found, Open, Name))
      NamesByStatement[Open].push_back({Next.Offset, Next.Length, Name.str()});
  }
  std::map<FileId, std::vector<Assembly>> Result;
  for (auto &[Open, Names] : NamesByStatement)
    if (std::optional<Assembly> Read =
            readOperands(All[Open.File], Open.Token)) {
      Read->Names = std::move(Names);
      Result[Open.File].push_back(std::move(*Read));
    }
  return Result;
}

} // namespace texmigrate
