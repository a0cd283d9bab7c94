// The plan as text. It is for people who work on the planner, and its form may
// change.

#include "Plan/Plan.h"
#include "llvm/ADT/STLForwardCompat.h"
#include "llvm/Support/raw_ostream.h"

namespace texmigrate {

namespace {

struct Dumper {
  const Sources &All;
  raw_ostream &OS;

  void print(const Reason &Because) const {
    OS << textOf(Because.Is).Name << ": " << Because.text()
       << (Because.At ? " (" + All.describe(Because.At) + ")" : "") << '\n';
  }

  void print(Sharing Shares) const {
    constexpr const char *Names[] = {"own", "extern", "copies", "as linked"};
    OS << "  sharing: " << Names[llvm::to_underlying(Shares)] << '\n';
  }

  void print(const Threading &Threads) const {
    constexpr const char *Kinds[] = {"parameter of", "unused parameter of",
                                     "call of", "launch of"};
    if (!Threads.Lists.empty())
      OS << "  type: " << Threads.ParameterType << '\n';
    for (const Place At : Threads.DeviceUses)
      OS << "  device use: " << All.describe(At) << '\n';
    for (const Threading::List &Next : llvm::make_second_range(Threads.Lists))
      OS << "  " << Kinds[Next.Is] << ' ' << Next.Key << ": "
         << All.describe(Next.Function)
         << (Next.Stream.empty() ? "" : ", on " + Next.Stream) << '\n';
  }

  void operator()(const ParameterForm &Form) const {
    OS << "parameter\n";
    print(Form.Shares);
    print(Form.Threads);
  }
  void operator()(const GlobalForm &Form) const {
    OS << "global, for ";
    print(Form.Because);
    print(Form.Shares);
    OS << "  memory: "
       << (Form.Memory == GlobalMemory::Constant ? "constant" : "device")
       << '\n';
  }
  void operator()(const MemberForm &) const { OS << "member\n"; }
  void operator()(const PlainForm &Form) const {
    OS << (std::holds_alternative<HelperBinding>(Form.Binding.Kept)
               ? "plain, with the helper\n"
               : "plain\n");
    print(Form.Threads);
  }
  void operator()(const Left &Form) const {
    OS << "left, for ";
    print(Form.Because);
  }
};

} // namespace

std::string dumpPlan(const PlanInputs &Given, const Selection &Chosen,
                     const Plan &Decided) {
  const Sources &All = Given.All;
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  for (const auto &[Of, Takes] :
       llvm::zip_equal(Chosen.Clusters, Decided.Forms)) {
    OS << Of.Name << " (" << All.describe(Of.first().place()) << "): ";
    std::visit(Dumper{All, OS}, Takes);
  }
  for (const Update &Next : Decided.Updates)
    OS << "update " << Next.Object << ": " << All.describe(Next.Statement)
       << '\n';
  for (const Place At : Decided.MakeStatic)
    OS << "make static: " << All.describe(At) << '\n';
  for (const unsigned Index : Decided.Sites)
    OS << "site " << All.text(Given.Found.Sites[Index].At) << ": "
       << All.describe(Given.Found.Sites[Index].At) << '\n';
  for (const Unit *Next : Given.Parsed.parsed())
    OS << "parses of " << All.describe(Next->View.Main) << ": "
       << Next->Parses.size() << '\n';
  return Text;
}

} // namespace texmigrate
