// nvcc 13 keeps the instances of a kernel template in the unit that defines
// them, so another unit that launches one no longer links. The flag that undoes
// this is unknown to CUDA 11.8, and so there is only advice.

#include "Fixups/Rules.h"

namespace texmigrate {

/// With relocatable device code nothing has changed.
static bool isSharingKernels(const BuildSearch &Builds) {
  return llvm::any_of(Builds.Files, [](const BuildFile &File) {
    return llvm::any_of(std::array{"static-global-template-stub", "-rdc",
                                   "-dc ", "-device-c", "relocatable",
                                   "SEPARABLE_COMPILATION"},
                        [&](StringRef Flag) { return File.mentions(Flag); });
  });
}

/// Whether the unit declares the kernel as a template, and does not define it.
static bool isOnlyDeclared(const Sources &All, FileId Main, StringRef Name) {
  bool IsDeclared = false;
  for (const Place At : All.occurrences(All.Files.closure(Main), Name)) {
    const Lexed &Code = All[At.File];
    // A macro may be the definition.
    if (Code[At.Token].Directive || definitionAt(Code, At.Token) ||
        (Code.scopeOf(At.Token).holdsGlobals() && Code[At.Token].Bracket))
      return false;
    IsDeclared |= Code.scopeOf(At.Token).holdsGlobals() &&
                  Code.is(Code.statementStart(At.Token), "template");
  }
  return IsDeclared;
}

void findKernelTemplates(SourceSearch &Search, const BuildSearch &Builds) {
  const Sources &All = Search.All;
  std::vector<Place> Launches;
  for (const FileId File : All.filesMentioning("template")) {
    if (!All.Files[File].Editable || !isCFamily(All.Files[File].Kind) ||
        !All.mayMention(File, "__global__"))
      continue;
    const Lexed &Code = All[File];
    for (const TokenId Global : All.occurrences(File, "__global__")) {
      const TokenId Start = Code.statementStart(Global);
      TokenId Name = Global;
      while (Name && !Code.is(Name, "void"))
        Name = Code.next(Name);
      do
        Name = Code.next(Name);
      while (Code.is(Name, "__global__"));
      if (!Code.is(Start, "template") || !Code.is(Code.next(Start), "<") ||
          !Code.is(Code.next(Name), "(") || definitionAt(Code, Name))
        continue;
      for (const FileId Main : All.Files.unitsOf(File))
        if (!isHeader(All.Files[Main].Kind) && All.Files[Main].Editable &&
            !All.Files.project().flagsFor(All.Files[Main].Path).Relocatable &&
            isOnlyDeclared(All, Main, Code.text(Name)))
          for (const Place At : Search.mentions(Code.text(Name), Main))
            if (const auto Call = callAfter(All[Main], At.Token);
                Call && Call->ConfigOpen)
              Launches.push_back(At);
    }
  }
  if (Launches.empty() || isSharingKernels(Builds))
    return;
  sortUnique(Launches);
  for (const Place At : Launches)
    Search.report(At, "kernel template of another unit",
                  "launch it from the unit that defines it, or give nvcc 13 "
                  "-static-global-template-stub=false");
}

} // namespace texmigrate
