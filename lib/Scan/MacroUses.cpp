// nvcc rejects legacy code in a macro where the macro is used. Reporting those
// lines too keeps a new use from hiding behind a baseline.

#include "Scan/Findings.h"

namespace texmigrate {

static bool expandsAt(const Lexed &Code, TokenId Name, const Directive &Macro) {
  return Code.isCode(Name) &&
         (!Macro.FunctionLike || Code.is(Code.next(Name), "("));
}

void addMacroUses(const Sources &All, const Survey &Found,
                  std::vector<Diagnostic> &Findings) {
  std::set<std::pair<FileId, unsigned>> Lines;
  std::set<Place> Followed;
  for (const Diagnostic &Next : Findings)
    if (const std::optional<FileId> File = All.Files.find(Next.Path);
        File && Next.Level == Severity::Error)
      Lines.emplace(*File, Next.Line);

  // Grows on the way, because macros use macros.
  for (size_t Index = 0; Index < Findings.size(); ++Index) {
    const StringRef Id = Findings[Index].Code;
    const std::optional<FileId> File = All.Files.find(Findings[Index].Path);
    if (!File || Findings[Index].Level != Severity::Error ||
        !isOneOf(Id, {code::Declaration, code::Type, code::Call,
                      code::DriverCall, code::Fetch}))
      continue;
    const Lexed &Home = All[*File];
    const Directive *Macro =
        Home.macroAround(Home.tokenAt(Findings[Index].Offset));
    if (!Macro || !Followed.insert({*File, Macro->Argument}).second)
      continue;
    const StringRef Name = Home.text(Macro->Argument);
    for (const Place At : All.occurrences(All.companions(*File), Name)) {
      if (!expandsAt(All[At.File], At.Token, *Macro) || All.isDead(At) ||
          Found.Others->isForeign(At) || Found.Guards->isOnlyForOldCuda(At))
        continue;
      Diagnostic Use = All.diagnose(
          At, Id, Severity::Error,
          "the macro '" + Name + "' uses a reference; convert its definition");
      if (Lines.emplace(At.File, Use.Line).second)
        Findings.push_back(std::move(Use));
    }
  }
}

} // namespace texmigrate
