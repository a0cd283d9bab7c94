// libnvToolsExt is gone. The headers in nvtx3 that replace it need only dlopen.

#include "Fixups/Rules.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/VersionTuple.h"

namespace texmigrate {

constexpr llvm::StringLiteral
    Topic = "removed NVTX library",
    Advice = "include <nvtx3/nvToolsExt.h>, and link with -ldl in its place";

/// Fortran and other languages call the library without its header.
static bool usesHeader(const Sources &All) {
  return llvm::any_of(All.filesMentioning("nvToolsExt"), [&](FileId User) {
    return isCFamily(All.Files[User].Kind);
  });
}

static bool hasCommand(const BuildSearch &Search, StringRef Command,
                       function_ref<bool(ArrayRef<StringRef>)> Fits) {
  return llvm::any_of(Search.Files, [&](const BuildFile &File) {
    return llvm::any_of(File.Statements, [&](const Statement &In) {
      return In.command() == Command && Fits(In.arguments());
    });
  });
}

static bool allowsCMakeWithoutNvtx3(const BuildSearch &Search) {
  return hasCommand(Search, "cmake_minimum_required",
                    [](ArrayRef<StringRef> Words) {
                      llvm::VersionTuple Least;
                      return Words.size() > 1 &&
                             !Least.tryParse(Words[1].split("...").first) &&
                             Least < llvm::VersionTuple(3, 25);
                    });
}

/// Empty if nothing can take the place of `Target`, a part of the statement.
static StringRef successorOf(const BuildSearch &Search, const Statement &In,
                             StringRef Target) {
  if (!allowsCMakeWithoutNvtx3(Search))
    return "CUDA::nvtx3";
  const std::string Command = In.command();
  if (isOneOf(Command, {"if", "elseif"}))
    return "CUDA::toolkit";
  const bool IsListItem = isOneOf(Command, {"target_link_libraries",
                                            "link_libraries", "set", "list"}) &&
                          llvm::is_contained(In.arguments(), Target);
  if (!IsListItem)
    return "";
  return Target.begin()[-1] == '"' ? "CUDA::toolkit;${CMAKE_DL_LIBS}"
                                   : "CUDA::toolkit ${CMAKE_DL_LIBS}";
}

/// Also in conditions, which would silently turn false.
static void findTargets(BuildSearch &Search, const BuildFile &File,
                        const Statement &In) {
  constexpr llvm::StringLiteral Old = "CUDA::nvToolsExt";
  const bool IsTest = isOneOf(In.command(), {"if", "elseif"});
  if (In.isInert() && !IsTest)
    return;
  if (const size_t At = In.Text.find("CUDA_nvToolsExt_LIBRARY");
      IsTest && At != StringRef::npos)
    Search.report(
        File, In, In.Text.substr(At).take_until([](char C) {
          return !llvm::isAlpha(C) && C != '_';
        }),
        Topic, "drop the test, which fails although the headers in nvtx3 work");
  if (hasCommand(Search, "add_library", [&](ArrayRef<StringRef> Words) {
        return !Words.empty() && Words[0] == Old;
      }))
    return;
  for (size_t At = In.Text.find(Old); At != StringRef::npos;
       At = In.Text.find(Old, At + 1)) {
    const StringRef Target = In.Text.substr(At, Old.size()),
                    New = successorOf(Search, In, Target);
    Blocker &Found = Search.report(File, In, Target, Topic, Advice);
    if (!New.empty() && usesHeader(Search.All))
      Found.Fix = {{Found.Offset, Found.Length, New.str()}};
  }
}

static void findLibraries(BuildSearch &Search, const BuildFile &File,
                          const Statement &In) {
  static constexpr std::pair<StringRef, StringRef> Table[] = {
      {"-lnvToolsExt", "-ldl"},
      {"${CUDA_nvToolsExt_LIBRARY}", "${CMAKE_DL_LIBS}"},
      {"nvToolsExt64_1.lib;", ""}};
  auto Report = [&](StringRef Library, StringRef New) {
    Blocker &Found = Search.report(File, In, Library, Topic, Advice);
    if (usesHeader(Search.All))
      Found.Fix = {{Found.Offset, Found.Length, New.str()}};
  };
  for (const auto &[Old, New] : Table)
    for (size_t At = In.Text.find(Old); At != StringRef::npos;
         At = In.Text.find(Old, At + 1))
      if (const StringRef After = In.Text.substr(At + Old.size());
          New.empty() || After.empty() || !llvm::isAlnum(After[0]))
        Report(In.Text.substr(At, Old.size()), New);
  // What becomes of the result is not followed.
  if (In.command() == "find_library")
    Search.report(File, In, In.Text.substr(In.Text.rfind("nvToolsExt"), 10),
                  Topic, Advice);
  if (In.command() == "target_link_libraries")
    for (const StringRef Argument : In.arguments())
      if (Argument == "nvToolsExt")
        Report(Argument, "${CMAKE_DL_LIBS}");
  if (File.Kind == BuildKind::Python && In.Text.contains("libraries"))
    for (const StringRef Quoted : {"'nvToolsExt'", "\"nvToolsExt\""})
      if (const size_t At = In.Text.find(Quoted); At != StringRef::npos)
        Report(In.Text.substr(At + 1, Quoted.size() - 2), "dl");
}

void findNvtxLibraries(BuildSearch &Search) {
  for (const BuildFile &File : Search.Files)
    for (const Statement &In : File.Statements) {
      if (!In.Text.contains("nvToolsExt") || In.IsOnlyForOldCuda ||
          !Search.All.Files[File.Id].Editable)
        continue;
      findTargets(Search, File, In);
      if (!In.isInert())
        findLibraries(Search, File, In);
    }
}

} // namespace texmigrate
