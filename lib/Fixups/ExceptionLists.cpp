// `void f() throw(Error)`, which C++17 lacks. That is nvcc's default now, and
// the standard that a project with Thrust is raised to.

#include "Fixups/Rules.h"

namespace texmigrate {

/// The name of the function that `throw(...)` belongs to, or 0 if that is an
/// expression or lists nothing.
static TokenId specifiedFunction(const Lexed &Code, TokenId Throw) {
  const TokenId Open = Code.next(Throw);
  if (!Code.is(Open, "(") || Code.is(Code.next(Open), ")") ||
      !Code.closing(Open) || Code.scopeOf(Throw).Is > Scope::Class ||
      Code[Throw].Directive || Code[Throw].Bracket)
    return 0;
  TokenId Close = Code.prev(Throw);
  while (Code.isAny(Close, {"const", "volatile", "&", "&&"}))
    Close = Code.prev(Close);
  return Code.is(Close, ")") ? Code.prev(Code[Close].Bracket) : 0;
}

/// Without a list, these promise to throw nothing.
static bool isNoexceptByDefault(const Lexed &Code, TokenId Name) {
  if (Code.is(Name, "]"))
    Name = Code.prev(Code[Name].Bracket);
  return Code.is(Code.prev(Name), "~") || Code.is(Name, "delete");
}

static bool isOnlyForOldStandards(const Lexed &Code, TokenId T) {
  return isSkipped(Code, Code[T].Branch, [](StringRef Name) {
    return Name == "__cplusplus" ? std::optional<int64_t>(201703)
                                 : std::nullopt;
  });
}

void findExceptionLists(SourceSearch &Search) {
  std::vector<FileId> Files = Search.filesWith("throw");
  llvm::erase_if(Files, [&](FileId File) {
    const StringRef Text = Search.All.Files.text(File);
    return (!Text.contains("throw(") && !Text.contains("throw (")) ||
           (Search.ccclUnits().empty() && !Search.isInCudaUnit(File));
  });
  for (const Place At : Search.mentions("throw", Files)) {
    const Lexed &Code = Search.All[At.File];
    const TokenId Function = specifiedFunction(Code, At.Token);
    if (!Function || isOnlyForOldStandards(Code, At.Token))
      continue;
    Edit Fix =
        replacing(Code, {At.Token, Code.closing(Code.next(At.Token))}, "");
    const unsigned Previous = Code.end(Code.prev(At.Token));
    if (isNoexceptByDefault(Code, Function))
      Fix.Text = "noexcept(false)";
    else if (Code.Source.slice(Previous, Fix.Offset).trim().empty())
      Fix = {Previous, Fix.Offset + Fix.Length - Previous, ""};
    Search
        .report(At, "list of exceptions before C++17",
                Fix.Text.empty() ? "remove the list" : "write noexcept(false)")
        .Fix = {Fix};
  }
}

} // namespace texmigrate
