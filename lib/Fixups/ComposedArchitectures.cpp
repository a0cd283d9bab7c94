// An architecture below 7.5 that is put together, as in sm_$(MAJOR)$(MINOR).
// There is no fix, since the parts may mean something else elsewhere.

#include "Fixups/ArchitectureLists.h"
#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

/// The digit that the file gives the variable, nearest above `Use` if it can.
static StringRef digitIn(const BuildFile &File, StringRef Variable,
                         unsigned Use) {
  std::optional<StringRef> Value;
  for (const Statement &In : File.Statements) {
    if (In.IsOnlyForOldCuda || assignedVariable(In) != Variable ||
        (Value && In.Offset > Use))
      continue;
    if (File.Kind != BuildKind::CMake)
      Value = In.Text.split('=').second.trim(" \t\"'");
    else if (const auto Arguments = In.arguments(); Arguments.size() > 1)
      Value = Arguments[1];
  }
  return Value && Value->size() == 1 ? *Value : "";
}

static StringRef digitOf(const BuildSearch &Search, const BuildFile &File,
                         const Statement &Use, StringRef Variable) {
  if (llvm::any_of(File.Statements, [&](const Statement &In) {
        return assignedVariable(In) == Variable;
      }))
    return digitIn(File, Variable, Use.Offset);
  for (const BuildFile &Other : Search.Files)
    if (Other.Kind == File.Kind)
      if (const StringRef Digit = digitIn(Other, Variable, UINT_MAX);
          !Digit.empty())
        return Digit;
  return "";
}

static void findAfter(BuildSearch &Search, const BuildFile &File,
                      const Statement &In, StringRef Prefix) {
  StringRef Rest = In.Text.substr(Prefix.end() - In.Text.begin());
  SmallVector<StringRef> Parts;
  while (!Rest.empty()) {
    auto [Part, After] = takeVariable(Rest);
    if (llvm::isDigit(Rest[0]))
      std::tie(Part, After) = std::pair(Rest.take_front(), Rest.drop_front());
    if (Part.empty())
      break;
    Parts.push_back(Part);
    Rest = After;
  }
  if (Parts.size() != 2)
    return;
  std::string Digits;
  SmallVector<StringRef> Variables;
  for (const StringRef Part : Parts) {
    const bool IsDigit = llvm::isDigit(Part[0]);
    Digits += IsDigit ? Part : digitOf(Search, File, In, Part);
    if (!IsDigit)
      Variables.push_back(Part);
  }
  if (!Variables.empty() && isOldArchitecture(Digits))
    Search.report(File, In,
                  StringRef(Prefix.begin(), Rest.begin() - Prefix.begin()),
                  "composed GPU architecture below 7.5",
                  "it is " + Digits + " by the value of " +
                      llvm::join(Variables, " and ") + "; make it 75 or later");
}

void findComposedArchitectures(BuildSearch &Search) {
  Search.forEachStatement("$", [&](const BuildFile &File, const Statement &In) {
    if (!In.Text.contains("arch") && !In.Text.contains("code=") &&
        assignedVariable(In).empty())
      return;
    for (const StringRef Prefix : architecturePrefixes(In))
      findAfter(Search, File, In, Prefix);
  });
}

} // namespace texmigrate
