#include "Arguments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/Option.h"

namespace texmigrate {
using namespace llvm::opt;

#define OPTTABLE_STR_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_STR_TABLE_CODE

#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_PREFIXES_TABLE_CODE

namespace {

constexpr OptTable::Info InfoTable[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

struct Table : GenericOptTable {
  Table() : GenericOptTable(OptionStrTable, OptionPrefixesTable, InfoTable) {}
};

} // namespace

static const Table &table() {
  static const Table Options;
  return Options;
}

static SmallVector<StringRef> choicesOf(unsigned Id) {
  const char *Values = table().getOptionMetaVar(Id);
  return llvm::to_vector(llvm::split(Values ? Values : "", '|'));
}

size_t Arguments::choice(OptionId Id) const {
  const SmallVector<StringRef> Choices = choicesOf(Id);
  return llvm::find(Choices, value(Id)) - Choices.begin();
}

Expected<Arguments> Arguments::parse(ArrayRef<const char *> Words,
                                     OptionSet Set) {
  unsigned MissingIndex = 0, MissingCount = 0;
  Arguments Result(
      table().ParseArgs(Words, MissingIndex, MissingCount, Visibility(Set)));
  if (MissingCount)
    return makeError("option '" + Twine(Words[MissingIndex]) +
                     "' needs a value");
  for (const Arg *Next : Result.List) {
    const std::string Spelled = Next->getAsString(Result.List);
    const auto Id = static_cast<OptionId>(Next->getOption().getID());
    if (std::string Nearest; Id == OPT_UNKNOWN)
      return makeError(
          "unknown option '" + Spelled + "'" +
          (table().findNearest(Spelled, Nearest, Visibility(Set)) <= 2
               ? "; did you mean '" + Nearest + "'?"
               : ""));
    if (const SmallVector<StringRef> Choices = choicesOf(Id);
        Choices.size() > 1 && !llvm::is_contained(Choices, Next->getValue()))
      return makeError("'" + Twine(Next->getValue()) + "' is not a value of " +
                       Next->getOption().getPrefixedName() + "; use " +
                       llvm::join(Choices, ", "));
    if (Id != OPT_Rest && Next->getNumValues() && !*Next->getValue())
      return makeError("option '" + Next->getOption().getPrefixedName() +
                       "' needs a value");
  }
  if (Result.has(OPT_Jobs) &&
      (!llvm::to_integer(Result.value(OPT_Jobs), Result.Jobs, 10) ||
       !Result.Jobs || Result.Jobs > 1024))
    return makeError("-j needs a number from 1 to 1024, not '" +
                     Result.value(OPT_Jobs) + "'");
  return Result;
}

void Arguments::printHelp(raw_ostream &OS, OptionSet Set, StringRef Usage,
                          StringRef Purpose) {
  table().printHelp(OS, Usage.str().c_str(), Purpose.str().c_str(), false,
                    false, Visibility(Set));
}

std::vector<std::string> Arguments::spellings(OptionSet Set) {
  std::vector<std::string> Result;
  for (const OptTable::Info &Next : InfoTable) {
    if (!(Next.Visibility & Set) || !Next.HelpText)
      continue;
    const std::string Name = Next.getPrefixedName(OptionStrTable).str();
    const SmallVector<StringRef> Choices = choicesOf(Next.ID);
    for (const StringRef Choice : Choices)
      Result.push_back(Choices.size() > 1 ? Name + "=" + Choice.str() : Name);
  }
  return Result;
}

Expected<Project> Arguments::openProject(bool Converting) const {
  return texmigrate::openProject({values(OPT_INPUT), values(OPT_Exclude),
                                  values(OPT_Rest), value(OPT_BuildDir).str(),
                                  Converting, Jobs});
}

} // namespace texmigrate
