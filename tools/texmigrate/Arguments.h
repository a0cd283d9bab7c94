#ifndef TEXMIGRATE_TOOLS_ARGUMENTS_H
#define TEXMIGRATE_TOOLS_ARGUMENTS_H

#include "Project/Project.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"

namespace texmigrate {

/// Which options a command takes; the names are those of Options.td.
enum OptionSet : unsigned {
  ForRewrite = 1 << 1,
  ForCheck = 1 << 2,
  ForVerify = 1 << 3,
  ForLsp = 1 << 4,
  ForOthers = 1 << 5
};

enum OptionId : unsigned {
  OPT_INVALID = 0,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

class Arguments {
public:
  static Expected<Arguments> parse(ArrayRef<const char *> Words, OptionSet Set);
  static void printHelp(raw_ostream &OS, OptionSet Set, StringRef Usage,
                        StringRef Purpose);
  /// The documented options, for a shell to complete.
  static std::vector<std::string> spellings(OptionSet Set);

  bool has(OptionId Id) const { return List.hasArg(Id); }
  StringRef value(OptionId Id) const { return List.getLastArgValue(Id); }
  std::vector<std::string> values(OptionId Id) const {
    return List.getAllArgValues(Id);
  }

  /// Sets an enum, whose values are in the order in which the option's help
  /// lists them.
  template <typename Enum> void choose(OptionId Id, Enum &Value) const {
    if (has(Id))
      Value = static_cast<Enum>(choice(Id));
  }

  Expected<Project> openProject(bool Converting) const;

private:
  explicit Arguments(llvm::opt::InputArgList List) : List(std::move(List)) {}
  size_t choice(OptionId Id) const;

  llvm::opt::InputArgList List;
  unsigned Jobs = 0;
};

} // namespace texmigrate

#endif
