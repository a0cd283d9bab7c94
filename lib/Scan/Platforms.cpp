#include "Scan/Platforms.h"
#include "Scan/LegacyApi.h"
#include "Syntax/UnitView.h"
#include "llvm/ADT/StringExtras.h"

namespace texmigrate {

static bool testsNvcc(const Conjunction &Known, bool Holds) {
  return llvm::any_of(
      std::array{"defined(__CUDACC__)", "defined(__NVCC__)", "__CUDACC__"},
      [&](const char *Test) { return Known.contains({Test, Holds}); });
}

/// Stand-ins that only quieten an editor belong to no build.
static bool isForEditor(const Conjunction &Known) {
  return llvm::any_of(Known, [](const Literal &Test) {
    return Test.second &&
           llvm::any_of(std::array{"__INTELLISENSE__", "__CDT_PARSER__",
                                   "__JETBRAINS_IDE__", "__CLION_IDE__",
                                   "__RESHARPER__"},
                        [&](StringRef Macro) {
                          return StringRef(Test.first).contains(Macro);
                        });
  });
}

static bool contradict(const Conjunction &A, const Conjunction &B) {
  return llvm::any_of(A, [&](const Literal &Test) {
    return B.contains({Test.first, !Test.second});
  });
}

const Platforms::Choices &Platforms::choicesOf(FileId Main) const {
  const auto [Known, IsNew] = ByUnit.try_emplace(Main);
  Choices &Result = Known->second;
  if (!IsNew)
    return Result;
  const UnitView &Unit = All.unit(Main);
  auto ForEachInclude = [&](function_ref<bool(StringRef)> Matches,
                            function_ref<void(Place)> Visit) {
    for (const FileId File : Unit.Files)
      for (const Include &Directive : All.Files.includes(File))
        if (Matches(Directive.Name))
          if (const Place At{File, All[File].tokenAt(Directive.Offset)};
              At && All.offset(At) == Directive.Offset && !All.isDead(At))
            Visit(At);
  };
  auto Add = [&](Marker Next) {
    llvm::append_range(Result.Foreign, Unit.conditionsAt(Next.At));
    Result.CanBeForeign |= Next.IsHip;
  };
  ForEachInclude(
      [](StringRef Name) { return Name.starts_with("hip/hip_runtime"); },
      [&](Place At) { Add({At, true}); });
  for (const auto &[File, Markers] : Marked)
    if (Unit.contains(File))
      llvm::for_each(Markers, Add);
  if (Result.Foreign.empty())
    return Result;
  sortUnique(Result.Foreign);
  ForEachInclude(
      [](StringRef Name) {
        return Name == "cuda.h" || Name.starts_with("cuda_runtime");
      },
      [&](Place At) {
        for (const Conjunction &Way : Unit.conditionsAt(At))
          if (llvm::none_of(Result.Foreign, [&](const Conjunction &Other) {
                return implies(Other, Way);
              }))
            Result.Cuda.push_back(Way);
      });
  const Lexed &Code = All[Main];
  Result.CanBeForeign |=
      llvm::none_of(llvm::seq<TokenId>(Code.Tokens.size()), [&](TokenId T) {
        return Code.is(T, "<<<") && !Code[T].Branch && !Code[T].Directive;
      });
  return Result;
}

ArrayRef<FileId> Platforms::unitsWithMarkers(FileId File) const {
  const auto [Known, IsNew] = ByFile.try_emplace(File);
  if (IsNew)
    llvm::copy_if(
        All.Files.unitsOf(File), std::back_inserter(Known->second),
        [&](FileId Main) { return !choicesOf(Main).Foreign.empty(); });
  return Known->second;
}

bool Platforms::isForeign(Place At) const {
  if (unitsWithMarkers(At.File).empty())
    return false;
  return llvm::all_of(All.Files.unitsOf(At.File), [&](FileId Main) {
    return llvm::all_of(All.unit(Main).conditionsAt(At),
                        [&](const Conjunction &Way) {
                          return implies(Way, choicesOf(Main).Foreign) ||
                                 (All.Files[Main].Kind == FileKind::Cuda &&
                                  testsNvcc(Way, false));
                        });
  });
}

std::vector<Conjunction> Platforms::standInConditions(FileId Main,
                                                      Place Use) const {
  std::vector<Conjunction> Result;
  const UnitView &Unit = All.unit(Main);
  const Directive *Around = All[Use.File].macroAround(Use.Token);
  for (const Place Name : StandIns.at(All.text(Use)))
    if (Unit.contains(Name.File) &&
        !(Around && Name == Place{Use.File, Around->Argument}))
      llvm::append_range(Result, Unit.conditionsAt(Name));
  return Result;
}

/// Whether the token's statement has a name of CUDA's that no other platform
/// provides.
bool Platforms::namesOnlyCudas(Place At) const {
  const Lexed &Code = All[At.File];
  for (TokenId T = Code.wholeStatementStart(At.Token);
       T && !Code.isAny(T, {";", "{"}); T = Code.next(T))
    if (Code.text(T).starts_with("cuda") &&
        llvm::none_of(All.occurrences(All.companions(At.File), Code.text(T)),
                      [&](Place Other) {
                        return All[Other.File].definesMacro(Other.Token) ||
                               isForeign(Other);
                      }))
      return true;
  return false;
}

std::vector<Conjunction> Platforms::sharedUnder(Place At) const {
  // No other platform has CUDA's functions, unless the project stands in for
  // them.
  const Api *Name = findApi(All.text(At));
  const bool IsCall = Name && Name->Kind == ApiKind::Call;
  if (IsCall ? !StandIns.contains(All.text(At))
             : !mayShare(At.File) || namesOnlyCudas(At))
    return {};
  std::vector<Conjunction> Result;
  for (const FileId Main :
       IsCall ? All.Files.unitsOf(At.File) : unitsWithMarkers(At.File)) {
    const Choices &Known = choicesOf(Main);
    const std::vector<Conjunction> Others =
        IsCall ? standInConditions(Main, At) : Known.Foreign;
    for (const Conjunction &Way : All.unit(Main).conditionsAt(At)) {
      if (testsNvcc(Way, true) || implies(Way, Known.Cuda))
        continue;
      // The whole unit is another platform's, and only the compiler tells it
      // from CUDA's units.
      if (implies(Way, Known.Foreign) && implies(Way, Others) &&
          llvm::any_of(All.Files.unitsOf(At.File), [&](FileId Other) {
            return All.Files[Other].Kind == FileKind::Cuda;
          }))
        Result.push_back({{"defined(__CUDACC__)", false}});
      if (implies(Way, Others))
        continue;
      for (Conjunction Other : Others) {
        if (contradict(Way, Other) || isForEditor(Other) ||
            (!Known.CanBeForeign && implies(Other, Known.Foreign)))
          continue;
        std::erase_if(Other,
                      [&](const Literal &Test) { return Way.contains(Test); });
        Result.push_back(std::move(Other));
      }
    }
  }
  sortUnique(Result);
  return Result;
}

/// The macro that a literal is about, if it asks only whether one is on.
static StringRef macroOf(const Literal &Test) {
  StringRef Name = Test.first;
  if (Name.consume_front("defined("))
    Name.consume_back(")");
  return llvm::all_of(Name, [](char C) { return llvm::isAlnum(C) || C == '_'; })
             ? Name
             : "";
}

std::set<std::string> Platforms::macrosSelectingCuda(FileId Main) const {
  const Choices &Known = choicesOf(Main);
  std::set<std::string> Result;
  auto AddFirst = [&](const Conjunction &Tests, bool Holds) {
    for (const Literal &Test : Tests) {
      const bool SelectsOther =
          llvm::any_of(Known.Foreign, [&](const Conjunction &Other) {
            return Other.contains({Test.first, true});
          });
      if (Test.second == Holds && !SelectsOther && !macroOf(Test).empty())
        return void(Result.emplace(macroOf(Test)));
    }
  };
  for (const Conjunction &Way : Known.Cuda)
    if (!testsNvcc(Way, true))
      AddFirst(Way, true);
  // A platform that is chosen by default is switched off by a macro that it
  // lacks.
  for (const Conjunction &Way : Known.Foreign)
    if (!testsNvcc(Way, false) &&
        llvm::none_of(Way, [](const Literal &Test) { return Test.second; }))
      AddFirst(Way, false);
  return Result;
}

} // namespace texmigrate
