#include "Fixups/LibraryNames.h"

namespace texmigrate {

Edit replacingName(const Lexed &Code, TokenId Name, const Twine &New) {
  return replacing(Code, {Code.qualifiedStart(Name), Name}, New);
}

bool isImported(const Lexed &Code, TokenId Name) {
  return Code.is(Code.prev(Code.qualifiedStart(Name)), "using");
}

void useHelper(SourceSearch &Search, StringRef Library, StringRef Name,
               const Twine &Advice, const Helper &Successor) {
  HelperPlacer Placer(Search, Successor);
  for (const Place At : Search.usesInLibrary(Library, Name)) {
    const Lexed &Code = Search.All[At.File];
    Blocker &Found = Search.report(At, LibraryTopic, Advice);
    if (!isImported(Code, At.Token))
      Found.Fix =
          Placer.complete(At, {replacingName(Code, At.Token, Successor.Name)});
  }
}

} // namespace texmigrate
