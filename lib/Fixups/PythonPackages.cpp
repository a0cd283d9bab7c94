#include "Fixups/PythonPackages.h"
#include "Fixups/BuildFile.h"
#include "llvm/Support/Regex.h"

namespace texmigrate {
namespace {
/// A match, as offsets in the file.
struct Span {
  unsigned Begin, End;
};
} // namespace

/// Of the pattern's last group.
static std::optional<Span> search(const BuildFile &File, const Twine &Pattern) {
  const llvm::Regex Compiled(Pattern.str());
  SmallVector<StringRef> Groups;
  for (const Statement &In : File.Statements)
    if (Compiled.match(In.Text, &Groups)) {
      const unsigned Begin = In.offsetOf(Groups.back());
      return Span{Begin, Begin + unsigned(Groups.back().size())};
    }
  return std::nullopt;
}

std::optional<Blocker> findMissingPackage(Tree &Files, FileId Settings,
                                          StringRef Package) {
  const BuildFile File(Settings, Files[Settings].Path, BuildKind::Python,
                       Files.text(Settings));
  const std::string Name = Package.str() + ".texshim",
                    Quoted = "\"" + Name + "\"",
                    Data = Quoted + R"(: ["*.h", "*.cpp"])",
                    Is = "[[:space:]]*=[[:space:]]*";
  const std::optional<Span> Keyword =
      search(File, "(^|[^_[:alnum:]])(packages)" + Is);
  if (!Keyword)
    return std::nullopt;
  Blocker Missing{MissingShimTopic, {Name}, "", Settings, Keyword->Begin};
  if (!File.Path.ends_with(".py")) {
    // Other tools than setuptools take a package's whole folder.
    if (File.mentions("texshim") ||
        (File.Path.ends_with(".toml") && !File.mentions("[tool.setuptools")))
      return std::nullopt;
    Missing.Advice = "add the package " + Name + " and its data, *.h and *.cpp";
    return Missing;
  }

  const std::string Escaped = llvm::Regex::escape(Name),
                    Argument = "[(,][[:space:]]*";
  const bool IsListed =
      search(File, "([\"']" + Escaped + "[\"'])[[:space:]]*[^:[:space:]]") ||
      (search(File, "(find_[a-z_]*packages)\\(") &&
       !search(File, "(packages)\\([^)]*include" + Is + "[[(][^]*)]*[])]"));
  const bool HasData =
      search(File, "([\"']" + Escaped + "[\"'])[[:space:]]*:").has_value();
  if (IsListed && HasData)
    return std::nullopt;
  bool IsComplete = Files[Settings].Editable;
  auto Insert = [&](std::optional<Span> At, unsigned Span::*Side,
                    const std::string &Text) {
    IsComplete &= At.has_value();
    if (At)
      Missing.Fix.push_back({*At.*Side, 0, Text});
  };
  if (!IsListed) {
    Missing.Advice = "add " + Quoted + " to `packages`";
    Insert(search(File, Argument + "packages" + Is + "[[(][^])]*([\"']" +
                            llvm::Regex::escape(Package) + "[\"'])"),
           &Span::End, ", " + Quoted);
  }
  if (!HasData) {
    Missing.Advice +=
        (IsListed ? "add `" : " and `") + Data + "` to `package_data`";
    if (search(File, Argument + "(package_data)" + Is))
      Insert(search(File, Argument + "package_data" + Is + "([{])"), &Span::End,
             Data + ", ");
    else
      Insert(search(File, Argument + "(packages)" + Is), &Span::Begin,
             "package_data={" + Data + "}, ");
  }
  if (!IsComplete)
    Missing.Fix.clear();
  return Missing;
}

} // namespace texmigrate
