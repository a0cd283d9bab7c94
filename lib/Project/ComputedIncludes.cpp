// The files that `#include MACRO` may mean. Each build can give the macro
// another value, so naming too many is safe and naming too few is not.

#include "Project/Tree.h"
#include "Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace texmigrate {
namespace path = llvm::sys::path;

static SmallVector<StringRef> wordsOf(StringRef Text) {
  SmallVector<StringRef> Words;
  llvm::SplitString(Text, Words, "()\"<>,/. \t\\");
  return Words;
}

/// Adds the files that a flag or a #define gives as the macro's value. Returns
/// whether no build can choose another.
bool Tree::addDefinedTargets(FileId From, Include &Directive,
                             const Flags &Given) {
  auto Add = [&](StringRef Name) {
    Include Spelled{Name.trim("\"<>").str(), 0, false};
    resolve(From, Spelled, Given.IncludeDirs);
    llvm::append_range(Directive.Targets, Spelled.Targets);
  };
  for (const Flags::Macro &Macro : Given.Macros)
    if (const auto [Name, Value] = StringRef(Macro.Text).split('=');
        Name == Directive.Name && !Value.empty())
      Add(Value);

  indexIncludes();
  SmallVector<FileId, 1> Definers = DefinersByMacro.lookup(Directive.Name);
  if (llvm::is_contained(Definers, From))
    Definers = {From};
  bool IsFixed = !Definers.empty();
  for (const FileId Definer : Definers) {
    for (const Include &Definition : literalIncludes(Definer))
      if (Definition.Macro == Directive.Name)
        Add(Definition.Name);
    peek(Definer, [&](StringRef Text) {
      forEachDirectiveLine(
          Text, [&](size_t, StringRef Keyword, StringRef Rest) {
            IsFixed &= !Keyword.starts_with("if") ||
                       !Rest.split('\n').first.contains(Directive.Name);
          });
    });
  }
  return IsFixed;
}

/// Adds the files below `Directory` that the macro's arguments name, and the
/// fragments there that no file includes by name.
void Tree::addFragments(FileId From, Include &Directive, const Flags &Given,
                        StringRef Directory) {
  SmallVector<StringRef> Stems = wordsOf(Directive.Name);
  for (const Flags::Macro &Macro : Given.Macros)
    if (const auto [Name, Value] = StringRef(Macro.Text).split('=');
        llvm::is_contained(Stems, Name))
      llvm::append_range(Stems, wordsOf(Value));
  bool MayMeanSource = false;
  peek(From, [&](StringRef Text) {
    MayMeanSource = Text.contains(".cu)") || Text.contains(".cu\"");
  });

  const std::string Prefix = (Directory.rtrim('/') + "/").str();
  for (FileId Id = *llvm::partition_point(
           llvm::seq_inclusive(0U, Walked),
           [&](FileId F) { return F < Walked && Files[F].Path < Prefix; });
       Id < Walked && Files[Id].Path.starts_with(Prefix); ++Id) {
    const SourceFile &File = Files[Id];
    if (Id == From || File.IsTemplate || isShimHeader(File.Path) ||
        !(isHeader(File.Kind) ||
          (MayMeanSource && File.Kind == FileKind::Cuda)))
      continue;
    if (llvm::is_contained(Stems, path::stem(File.Path)) ||
        literalIncluders(Id).empty())
      Directive.Targets.push_back(Id);
  }
}

void Tree::guessTargets(FileId From, Include &Directive) {
  const Flags Given = Input->flagsFor(Files[From].Path);
  // A library in an ignored folder does not reach for the project's files.
  if (!addDefinedTargets(From, Directive, Given) && !Files[From].Untracked) {
    const StringRef Beside = path::parent_path(Files[From].Path);
    addFragments(From, Directive, Given, Beside);
    for (const std::string &Directory : Given.IncludeDirs)
      addFragments(From, Directive, Given, Directory);
    if (Directive.Targets.empty())
      addFragments(From, Directive, Given, path::parent_path(Beside));
  }
  sortUnique(Directive.Targets);
}

} // namespace texmigrate
