#include "Parse/ParseCache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"
#include <chrono>

namespace texmigrate {

constexpr size_t MostKeptBytes = size_t(48) << 20;

static std::pair<uint64_t, uint64_t> hashOf(StringRef Text) {
  const llvm::XXH128_hash_t Hash =
      llvm::xxh3_128bits(llvm::arrayRefFromStringRef(Text));
  return {Hash.high64, Hash.low64};
}

static std::pair<uint64_t, uint64_t> keyOf(const ParseRequest &Request) {
  // A new member of the request stops the build here.
  const auto &[Files, Includes, Textures, Fields, RemovedFunctions, Options,
               DescribesProblems] = Request;
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  auto Add = [&](const auto &...Parts) { ((OS << Parts << '\0'), ...); };
  for (const ParseRequest::File &File : Files) {
    const auto [High, Low] = hashOf(File.text());
    Add("file", File.Id, File.Path, File.WithBodies, High, Low);
  }
  for (const auto &[Name, Index] : Includes)
    Add("include", Name, Index);
  for (const Spot At : Textures)
    Add("texture", At.File, At.Offset);
  for (const StringRef Name : Fields.keys())
    Add("field", Name);
  for (const StringRef Name : RemovedFunctions.keys())
    Add("function", Name);
  for (const Flags::Macro &Macro : Options.Macros)
    Add("macro", Macro.Text, Macro.Defined);
  for (const std::string &Path : Options.ForcedIncludes)
    Add("forced", Path);
  Add(Options.Standard, DescribesProblems);
  return hashOf(Text);
}

/// Of the facts that are many, with as much again for their strings.
static size_t roughBytesOf(const UnitFacts &Facts) {
  return sizeof(Facts) + Facts.Names.size() * sizeof(NameFact) +
         2 * (Facts.Functions.size() * sizeof(FunctionFact) +
              Facts.Problems.size() * sizeof(Problem) +
              Facts.Families.size() * sizeof(std::string));
}

UnitFacts ParseCache::parse(const ParseRequest &Request) {
  if (!IsStarted)
    return parseUnit(Request);
  const Key Asked = keyOf(Request);
  std::unique_lock Lock(Mutex);
  if (const auto Found = Known.find(Asked); Found != Known.end())
    return Found->second;
  Lock.unlock();
  const auto Start = std::chrono::steady_clock::now();
  UnitFacts Facts = parseUnit(Request);
  const std::chrono::duration<double> Taken =
      std::chrono::steady_clock::now() - Start;
  Lock.lock();
  if (Known.try_emplace(Asked, Facts).second) {
    ByWorth.emplace(Taken.count() / double(roughBytesOf(Facts)), Asked);
    KeptBytes += roughBytesOf(Facts);
  }
  while (KeptBytes > MostKeptBytes)
    KeptBytes -= roughBytesOf(
        Known.extract(ByWorth.extract(ByWorth.begin()).mapped()).mapped());
  return Facts;
}

} // namespace texmigrate
