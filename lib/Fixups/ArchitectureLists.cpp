#include "Fixups/ArchitectureLists.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

bool isOldArchitecture(StringRef Digits) {
  return isOneOf(Digits,
                 {"10", "11", "12", "13", "20", "21", "30", "32", "35", "37",
                  "50", "52", "53", "60", "61", "62", "70", "72"});
}

SmallVector<StringRef> architecturePrefixes(const Statement &In) {
  SmallVector<StringRef> Found;
  for (const StringRef Prefix : {"sm_", "compute_"})
    for (size_t At = In.Text.find(Prefix); At != StringRef::npos;
         At = In.Text.find(Prefix, At + 1))
      // Not in asm_$(n).
      if (!At || !llvm::isAlpha(In.Text[At - 1]))
        Found.push_back(In.Text.substr(At, Prefix.size()));
  return Found;
}

/// The variable that is all of an architecture's number, from the text after
/// the prefix. In `sm_$(MAJOR)$(MINOR)` there is none.
static StringRef splicedVariable(BuildKind Kind, StringRef Text) {
  // A recipe's shell gets one `$` of two.
  auto [Name, Rest] = takeVariable(Text.substr(Text.starts_with("$$")));
  if (Kind == BuildKind::Python && Text.consume_front("{"))
    std::tie(Name, Rest) = Text.split('}');
  const bool GoesOn = !Rest.empty() && (llvm::isDigit(Rest[0]) ||
                                        StringRef("${").contains(Rest[0]));
  return GoesOn ? "" : Name;
}

/// The word after `for Variable in`, which may name a list; nothing if the
/// statement has no such loop.
static std::optional<StringRef> loopOver(const Statement &In,
                                         StringRef Variable) {
  SmallVector<StringRef> Words;
  if (In.Text.contains_insensitive("for"))
    forEachWord(In.Text, [&](StringRef Word) {
      if (!isOneOf(Word, {"in", "IN", "LISTS", "ITEMS"}))
        Words.push_back(Word);
    });
  for (size_t I = 0; I + 1 < Words.size(); ++I)
    if (isOneOf(Words[I].lower(), {"for", "foreach"}) &&
        Words[I + 1] == Variable)
      return I + 2 < Words.size() ? Words[I + 2] : "";
  return std::nullopt;
}

/// Goes back from the last statement to the one that set the variable.
void ArchitectureLists::trace(ArrayRef<Statement> UpTo, StringRef Variable) {
  Spliced.insert(Variable);
  // A file's name may start with such a prefix too.
  const bool IsFlag =
      UpTo.back().Text.contains("arch") || UpTo.back().Text.contains("code=");
  for (const Statement &In : llvm::reverse(UpTo)) {
    const std::optional<StringRef> List = loopOver(In, Variable);
    if (!List && assignedVariable(In) != Variable)
      continue;
    if (IsFlag)
      Origins.insert({&In, Variable});
    if (!List || List->empty())
      return;
    Spliced.insert(Variable = *List);
  }
}

void ArchitectureLists::read(const BuildFile &File) {
  KnowsTuring |=
      File.mentions("Turing") || File.mentions("cuda_select_nvcc_arch_flags");
  for (const auto &[Index, In] : llvm::enumerate(File.Statements))
    for (const StringRef Prefix : architecturePrefixes(In)) {
      const StringRef After = In.Text.substr(Prefix.end() - In.Text.begin());
      if (const StringRef Name = splicedVariable(File.Kind, After);
          !Name.empty())
        trace(ArrayRef(File.Statements).take_front(Index + 1), Name);
      if (File.Kind == BuildKind::Python && After.find_first_of("{%'\"") == 0)
        Formatting.insert(File.Id);
    }
}

/// The variables among the values at the start of `Text`, as in `=$(A) 80`.
static SmallVector<StringRef> copiedVariables(StringRef Text) {
  constexpr llvm::StringLiteral Separators = " \t\r\n\\;\"'";
  SmallVector<StringRef> Names;
  Text = Text.ltrim(" \t:+?=");
  while (!(Text = Text.ltrim(Separators)).empty()) {
    const auto [Name, Rest] = takeVariable(Text);
    if (Name.empty() && !llvm::isDigit(Text[0]))
      break;
    if (!Name.empty() && (Rest.empty() || Separators.contains(Rest[0]) ||
                          Rest[0] == ')' || Rest[0] == '-'))
      Names.push_back(Name);
    Text = Text.substr(Text.find_first_of(Separators));
  }
  return Names;
}

/// Marks the statements whose values the variable may have after `Above`, and
/// returns whether there are any.
bool ArchitectureLists::traceCopied(const BuildSearch &Search,
                                    const BuildFile &File,
                                    ArrayRef<Statement> Above,
                                    StringRef Variable) {
  bool IsSet = false, IsConditional = false;
  for (const Statement &In : llvm::reverse(Above)) {
    const std::string Command = In.command();
    IsConditional |= isOneOf(Command, {"else", "elseif", "endif", "fi"});
    if (assignedVariable(In) != Variable && !loopOver(In, Variable))
      continue;
    IsSet = true;
    if (Origins.insert({&In, Variable}).second)
      forEachWord(In.Text, [&](StringRef Word) {
        if (Word == Variable)
          traceCopies(Search, File, In, Word);
      });
    if (!IsConditional && Command != "list" && !In.Text.contains("+="))
      break;
  }
  return IsSet;
}

/// `List` is a part of the statement, as in `set(CUDA_ARCHS ${MINE})`.
void ArchitectureLists::traceCopies(const BuildSearch &Search,
                                    const BuildFile &File, const Statement &In,
                                    StringRef List) {
  const ArrayRef<Statement> Statements = File.Statements;
  const size_t Index = &In - Statements.begin();
  for (const StringRef Variable :
       copiedVariables(In.Text.substr(List.end() - In.Text.begin()))) {
    if (traceCopied(Search, File, Statements.take_front(Index), Variable) ||
        (File.Kind != BuildKind::CMake && File.Kind != BuildKind::Make))
      continue;
    for (const BuildFile &Other : Search.Files)
      if (Other.Kind == File.Kind)
        traceCopied(Search, Other, Other.Statements, Variable);
  }
}

ArchitectureLists::ArchitectureLists(const BuildSearch &Search) {
  for (const BuildFile &File : Search.Files)
    read(File);
  for (const BuildFile &File : Search.Files)
    for (const Statement &In : File.Statements) {
      if (!In.Text.contains('$') || In.isInert() || In.IsOnlyForOldCuda)
        continue;
      const StringRef Assigned = assignedVariable(In);
      forEachWord(In.Text, [&](StringRef Word) {
        if (Word.ends_with("CUDA_ARCHITECTURES") ||
            (Word.begin() == Assigned.begin() && contains(File, In, Word)))
          traceCopies(Search, File, In, Word);
      });
    }
}

bool ArchitectureLists::contains(const BuildFile &File, const Statement &In,
                                 StringRef Variable) const {
  if (Origins.contains({&In, Variable}))
    return true;
  const std::string Upper = Variable.upper();
  bool IsAboutArchitectures = Upper == "GPU_TARGET",
       IsAboutCuda = Spliced.contains(Variable) || Formatting.contains(File.Id);
  for (const StringRef Part : llvm::split(Upper, '_')) {
    if (isOneOf(Part, {"NUM", "COUNT", "PER", "MIN", "MAX", "LIMIT", "BITS",
                       "REQUIRED"}))
      return false;
    IsAboutArchitectures |=
        Part.starts_with("ARCH") || Part.starts_with("CAPABILIT") ||
        isOneOf(Part, {"SM", "SMS", "CC", "CAP", "CUDAARCHS"}) ||
        (Part == "COMPUTE" && IsAboutCuda);
    IsAboutCuda |= Part.contains("CUDA") ||
                   isOneOf(Part, {"GPU", "NVCC", "NV", "GENCODE"});
  }
  return IsAboutArchitectures && IsAboutCuda;
}

} // namespace texmigrate
