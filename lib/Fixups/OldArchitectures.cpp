// GPU architectures below 7.5, which nvcc 13 refuses.
//
// The fix raises each to 7.5 and then drops the repeats. So a GPU from Turing
// on that the old value served, by PTX or as a minor version, is still served.

#include "Fixups/ArchitectureLists.h"
#include "Fixups/ArchitectureTests.h"
#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace texmigrate {
namespace {

/// One architecture, or a group that stands or falls together.
struct Item {
  StringRef Text;
  std::string Raised;

  bool isOld() const { return Text != Raised; }
};

/// Reads one statement.
class Raiser {
public:
  Raiser(const BuildFile &File, const Statement &In,
         const ArchitectureLists &Lists);

  SmallVector<StringRef> Old;
  std::vector<Edit> Edits; ///< In order, from the start of the statement.

private:
  std::optional<Item> takeValue(StringRef &Rest, bool AllowsNumbers);
  std::optional<Item> takeGeneration(StringRef &Rest);
  std::optional<Item> takeGencode(StringRef &Rest);
  std::optional<Item> takePair(StringRef &Rest);
  bool isAssignedAfter(StringRef Name, StringRef &Rest) const;
  std::vector<Edit> editsFor(ArrayRef<Item> List, StringRef From) const;
  void readList(StringRef &Rest,
                function_ref<std::optional<Item>(StringRef &)> Take);

  const BuildFile &File;
  const Statement &In;
  bool KeepsRepeats = false; ///< In Python, `(75)` would be no tuple.
};

} // namespace

constexpr llvm::StringLiteral Topic = "GPU architecture below 7.5";
constexpr llvm::StringLiteral Separators = " \t\r\n\\;,\"'[]";

static StringRef between(StringRef First, const char *End) {
  return First.take_front(End - First.begin());
}

/// `sm_35` or `compute_35`; in a list of numbers also `35-real` or `3.5+PTX`.
std::optional<Item> Raiser::takeValue(StringRef &Rest, bool AllowsNumbers) {
  StringRef After = Rest;
  const bool IsNamed = After.consume_front("sm_") ||
                       After.consume_front("compute_") ||
                       After.consume_front("lto_");
  const StringRef Prefix = between(Rest, After.begin()),
                  Number = After.take_while([&](char C) {
                    return llvm::isDigit(C) || (C == '.' && !IsNamed);
                  });
  if (Number.size() < 2 || (!IsNamed && !AllowsNumbers))
    return std::nullopt;
  After = After.drop_front(Number.size());
  StringRef Suffix;
  for (const StringRef Known : {"-real", "-virtual", "+PTX", "a", "f"})
    if (After.consume_front(Known))
      Suffix = Known;
  // As in 2.1(2.0), which names the virtual architecture too.
  if (After.size() > 1 && After[0] == '(' && llvm::isDigit(After[1]))
    After = After.drop_until([](char C) { return C == ')'; }).substr(1);
  if (!After.empty() &&
      (llvm::isAlnum(After[0]) || StringRef("_./-").contains(After[0])))
    return std::nullopt;
  Item Result{between(Rest, After.begin())};
  std::string Digits = Number.str();
  std::erase(Digits, '.');
  Result.Raised = Result.Text;
  if (isOldArchitecture(Digits)) {
    Old.push_back(Result.Text);
    Result.Raised =
        (Prefix + (Number.contains('.') ? "7.5" : "75") + Suffix).str();
  }
  Rest = After;
  return Result;
}

/// `Pascal` or `Kepler+Tesla`, as CMake and PyTorch take them.
std::optional<Item> Raiser::takeGeneration(StringRef &Rest) {
  const StringRef Text = Rest.take_while(
                      [](char C) { return llvm::isAlnum(C) || C == '+'; }),
                  Name = Text.split('+').first;
  const bool IsOld =
      isOneOf(Name, {"Fermi", "Kepler", "Maxwell", "Pascal", "Volta"});
  if (!IsOld && !isOneOf(Name, {"Turing", "Ampere", "Ada", "Hopper"}))
    return takeValue(Rest, /*AllowsNumbers=*/true);
  Rest = Rest.drop_front(Text.size());
  if (!IsOld)
    return Item{Text, Text.str()};
  Old.push_back(Text);
  return Item{Text, Text.ends_with("+PTX") ? "Turing+PTX" : "Turing"};
}

/// `-gencode arch=compute_35,code=sm_35`, however the language quotes it.
std::optional<Item> Raiser::takeGencode(StringRef &Rest) {
  StringRef After = Rest.ltrim('-');
  if (!After.consume_front("gencode") && !After.consume_front("generate-code"))
    return std::nullopt;
  After = After.ltrim("=" + Separators.str());
  const std::optional<Item> Virtual =
      After.consume_front("arch=") ? takeValue(After, false) : std::nullopt;
  After = After.ltrim('\\');
  if (!Virtual || !After.consume_front(",code="))
    return std::nullopt;
  SmallVector<Item> Codes;
  for (StringRef Next = After.ltrim("\\\"'[");
       const std::optional<Item> Code = takeValue(Next, false);) {
    Codes.push_back(*Code);
    After = Next;
    if (!Next.consume_front(","))
      break;
  }
  if (Codes.empty())
    return std::nullopt;
  const StringRef Text = between(Rest, After.begin());
  FileChange Change{"", Text.str(), editsFor(*Virtual, Text)};
  llvm::append_range(Change.Edits, editsFor(Codes, Text));
  Rest = After;
  return Item{Text, Change.after()};
}

/// Visual Studio's `compute_35,sm_35`.
std::optional<Item> Raiser::takePair(StringRef &Rest) {
  const StringRef Start = Rest;
  std::optional<Item> Result = takeValue(Rest, false);
  if (StringRef After = Rest; Result && After.consume_front(","))
    if (const std::optional<Item> Real = takeValue(After, false)) {
      Result->Text = between(Start, (Rest = After).begin());
      Result->Raised += "," + Real->Raised;
    }
  return Result;
}

/// Whether the text can go without upsetting the quotes around it.
static bool isBalanced(StringRef Text) {
  return Text.count('"') % 2 == 0 && Text.count('\'') % 2 == 0 &&
         Text.count('[') == Text.count(']');
}

std::vector<Edit> Raiser::editsFor(ArrayRef<Item> List, StringRef From) const {
  // Of equal items, one that is new enough stays, or else the last.
  llvm::StringMap<const Item *> Kept;
  for (const Item &Next : List)
    if (const Item *&Best = Kept[Next.Raised]; !Best || Best->isOld())
      Best = &Next;
  auto IsRepeat = [&](const Item &Next) {
    return !KeepsRepeats && Next.isOld() && Kept[Next.Raised] != &Next;
  };
  std::vector<Edit> Result;
  auto Replace = [&](StringRef Part, StringRef Text) {
    Result.push_back({unsigned(Part.begin() - From.begin()),
                      unsigned(Part.size()), Text.str()});
  };
  for (ArrayRef<Item> Rest = List; !Rest.empty();) {
    const ArrayRef<Item> Repeats = Rest.take_while(IsRepeat),
                         Group = Repeats.empty() ? Rest.take_front() : Repeats;
    Rest = Rest.drop_front(Group.size());
    if (!Repeats.empty()) {
      // They go with the separators after them, or at the end with those
      // before.
      const char *Begin = Rest.empty() ? Repeats.begin()[-1].Text.end()
                                       : Repeats.front().Text.begin(),
                 *End = Rest.empty() ? Repeats.back().Text.end()
                                     : Rest.front().Text.begin();
      const StringRef Gone(Begin, End - Begin);
      const bool HasComment =
          File.Source.substr(In.offsetOf(Gone), Gone.size()) != Gone;
      if (isBalanced(Gone) && !HasComment) {
        Replace(Gone, "");
        continue;
      }
    }
    for (const Item &Next : Group)
      if (Next.isOld())
        Replace(Next.Text, Next.Raised);
  }
  return Result;
}

void Raiser::readList(StringRef &Rest,
                      function_ref<std::optional<Item>(StringRef &)> Take) {
  for (bool GoesOn = true; GoesOn;) {
    SmallVector<Item> List;
    StringRef Next;
    for (;;) {
      const size_t Known = Old.size();
      Next = Rest.ltrim(Separators);
      const std::optional<Item> Taken = Take(Next);
      if (!Taken) {
        Old.truncate(Known);
        break;
      }
      List.push_back(*Taken);
      Rest = Next;
    }
    llvm::append_range(Edits, editsFor(List, In.Text));
    // As in `set(LIST ${LIST} 35)`.
    const auto [Variable, After] = takeVariable(Rest.ltrim(Separators));
    GoesOn = !Variable.empty() && !After.starts_with("_") &&
             (After.empty() || Separators.contains(After[0]));
    if (GoesOn)
      Rest = After;
  }
}

/// Whether values follow the name, and if so steps over the operator.
bool Raiser::isAssignedAfter(StringRef Name, StringRef &Rest) const {
  const StringRef Before = between(In.Text, Name.begin());
  if (Before.ends_with("-") &&
      isOneOf(Name, {"arch", "code", "architecture"})) {
    Rest.consume_front("=");
    return true;
  }
  if (File.Kind == BuildKind::CMake)
    return Rest.consume_front("=") || Name == assignedVariable(In) ||
           Name.ends_with("CUDA_ARCHITECTURES") ||
           (In.command() == "foreach" && Before.rtrim().ends_with("("));
  StringRef After = Rest.ltrim("\"']").ltrim(" \t");
  if (Before.ends_with("for "))
    return (Rest = After).consume_front("in ");
  if (Before.ends_with("$(foreach "))
    return (Rest = After).consume_front(",");
  // A key in a dictionary or a preset.
  if (File.Kind == BuildKind::Python && Name.ends_with("CUDA_ARCHITECTURES") &&
      After.starts_with(":"))
    return (Rest = After).consume_front(":");
  // `:-` gives a default in a shell.
  const bool IsAssigned = After.consume_front(":-") ||
                          (After = After.ltrim(":+?")).consume_front("=");
  if (!IsAssigned || After.starts_with("="))
    return false;
  Rest = After;
  return true;
}

Raiser::Raiser(const BuildFile &File, const Statement &In,
               const ArchitectureLists &Lists)
    : File(File), In(In) {
  const char *Done = In.Text.begin();
  forEachWord(In.Text, [&](StringRef Word) {
    if (Word.begin() < Done)
      return;
    const StringRef Before = between(In.Text, Word.begin());
    StringRef Rest = In.Text.substr(Before.size() + Word.size());
    if (isOneOf(Word, {"gencode", "generate"}) && Before.ends_with("-")) {
      StringRef Flags = In.Text.substr(Before.rtrim('-').size());
      readList(Flags, [&](StringRef &Text) { return takeGencode(Text); });
      Rest = Flags;
    } else if (File.Kind == BuildKind::VisualStudio &&
               (Before.ends_with(">") || Before.ends_with(";"))) {
      Rest = In.Text.substr(Before.size());
      readList(Rest, [&](StringRef &Text) { return takePair(Text); });
    } else if (Word.equals_insensitive("cuda_select_nvcc_arch_flags")) {
      // Its first argument names the result.
      Rest = Rest.ltrim("( \t").drop_until(llvm::isSpace);
      readList(Rest, [&](StringRef &Text) { return takeGeneration(Text); });
    } else if (isAssignedAfter(Word, Rest)) {
      // -DARCH=35 defines a macro, unless CMake gets it.
      const bool IsDefinition =
          Before.ends_with("-") && Word.consume_front("D");
      const bool AllowsNumbers =
          Lists.contains(File, In, Word) &&
          (!IsDefinition || In.Text.contains_insensitive("cmake"));
      KeepsRepeats = File.Kind == BuildKind::Python &&
                     (Rest = Rest.ltrim(' ')).consume_front("(");
      readList(Rest, [&](StringRef &Text) {
        return AllowsNumbers && Lists.takesTuring(Word)
                   ? takeGeneration(Text)
                   : takeValue(Text, AllowsNumbers);
      });
      KeepsRepeats = false;
    }
    Done = Rest.begin();
  });
}

static std::string raised(const Statement &In, const Raiser &Read) {
  return FileChange{"", In.Text.str(), Read.Edits}.after();
}

/// Raised, `list(REMOVE_ITEM ARCHS 35)` would take out the new value.
static bool searchesList(const Statement &In) {
  if (In.command() != "list")
    return false;
  const SmallVector<StringRef> Arguments = In.arguments();
  return !Arguments.empty() &&
         isOneOf(Arguments.front(), {"REMOVE_ITEM", "FIND", "FILTER"});
}

/// CMake's own lists for these words start below 7.5.
static void reportWholeSets(BuildSearch &Search, const BuildFile &File,
                            const Statement &In) {
  if (In.command() == "cuda_select_nvcc_arch_flags")
    for (const StringRef Argument : In.arguments())
      if (isOneOf(Argument, {"All", "Common"}))
        Search.report(File, In, Argument, Topic,
                      "list the architectures, such as 7.5 8.0 8.6 9.0+PTX");
}

void findOldArchitectures(BuildSearch &Search) {
  const ArchitectureLists Lists(Search);
  Search.forEachStatement("", [&](const BuildFile &File, const Statement &In) {
    if (searchesList(In))
      return;
    reportWholeSets(Search, File, In);
    const Raiser Read(File, In, Lists);
    if (Read.Old.empty())
      return;
    if (reportTestedValue(Search, File, In, Read.Old))
      return;
    Blocker &Found = Search.report(File, In, Read.Old.front(), Topic,
                                   "build for 7.5 or later");
    Found.Subjects.assign(Read.Old.begin(), Read.Old.end());
    sortUnique(Found.Subjects);
    Found.Caveat =
        "the build no longer serves GPUs before Turing (7.5): Volta, Pascal, "
        "Maxwell, Kepler and older; threads of a warp may now diverge, so code "
        "that relies on lockstep needs __syncwarp()";

    // Lines that each add one architecture become repeats too.
    const Statement *Next = &In + 1;
    const unsigned Start = lineStart(File.Source, In.Offset),
                   End = nextLineStart(File.Source, In.end());
    if (&In != &File.Statements.back() &&
        File.Source.slice(Start, End).trim() == In.Text &&
        raised(In, Read) == raised(*Next, Raiser(File, *Next, Lists))) {
      Found.Fix = {{Start, End - Start, ""}};
      return;
    }
    Found.Fix = Read.Edits;
    for (Edit &Change : Found.Fix)
      Change.Offset += In.Offset;
  });
}

} // namespace texmigrate
