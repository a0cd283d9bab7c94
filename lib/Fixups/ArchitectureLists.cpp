#include "Fixups/ArchitectureLists.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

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

void ArchitectureLists::read(const BuildFile &File) {
  KnowsTuring |=
      File.mentions("Turing") || File.mentions("cuda_select_nvcc_arch_flags");
  llvm::StringSet<> Used;
  for (const StringRef Prefix : {"sm_", "compute_"})
    for (size_t At = File.Source.find(Prefix); At != StringRef::npos;
         At = File.Source.find(Prefix, At + 1)) {
      // As in gemm_$(size) and asm_$(n).
      if (At && llvm::isAlpha(File.Source[At - 1]))
        continue;
      const StringRef After = File.Source.substr(At + Prefix.size());
      Used.insert(splicedVariable(File.Kind, After));
      if (File.Kind == BuildKind::Python && After.find_first_of("{%'\"") == 0)
        Formatting.insert(File.Id);
    }
  Used.erase("");
  if (Used.empty())
    return;
  llvm::StringSet<> &Names = SplicedIn[File.Id] = Used;
  for (const Statement &Loop : File.Statements) {
    SmallVector<StringRef> Words;
    if (Loop.Text.contains_insensitive("for"))
      forEachWord(Loop.Text, [&](StringRef Word) {
        if (!isOneOf(Word, {"in", "IN", "LISTS", "ITEMS"}))
          Words.push_back(Word);
      });
    for (size_t I = 0; I + 2 < Words.size(); ++I)
      if (isOneOf(Words[I].lower(), {"for", "foreach"}) &&
          Used.contains(Words[I + 1]))
        Names.insert(Words[I + 2]);
  }
  Spliced.insert_range(Names.keys());
  // A file's name may start with such a prefix too.
  if (!File.mentions("arch") && !File.mentions("code="))
    SplicedIn.erase(File.Id);
}

ArchitectureLists::ArchitectureLists(const BuildSearch &Search) {
  for (const BuildFile &File : Search.Files)
    read(File);
}

bool ArchitectureLists::contains(const BuildFile &File,
                                 StringRef Variable) const {
  if (const auto Known = SplicedIn.find(File.Id);
      Known != SplicedIn.end() && Known->second.contains(Variable))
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
