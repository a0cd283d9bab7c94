#include "Commands.h"
#include "Output/Formats.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Process.h"

using namespace texmigrate;
using llvm::errs;
using llvm::outs;

static Expected<bool> runCompletion(const Arguments &Given);

namespace {

struct Command {
  StringRef Name, Operands, Purpose, Examples;
  OptionSet Options;
  Expected<bool> (*Run)(const Arguments &);
};

constexpr Command Commands[] = {
    {"rewrite", "[PATH...] [-- COMPILER_FLAGS]",
     "Convert texture references to objects; prints a diff by default",
     "  texmigrate rewrite src > textures.diff\n"
     "  texmigrate rewrite -i --fix-blockers .\n"
     "  texmigrate rewrite -i . -- -I ../deps/include -rdc=true\n",
     ForRewrite, runRewrite},
    {"check", "[PATH...]", "List the texture references that remain",
     "  texmigrate check\n"
     "  texmigrate check --format=sarif > texmigrate.sarif\n"
     "  texmigrate check --baseline texmigrate-baseline.json\n",
     ForCheck, runCheck},
    {"verify", "[PATH...] [-- COMPILER_FLAGS]",
     "Compile the texture code with nvcc, and sort the errors",
     "  texmigrate verify --nvcc /usr/local/cuda-13.0/bin/nvcc\n", ForVerify,
     runVerify},
    {"explain", "CODE", "Print a diagnostic's page",
     "  texmigrate explain reference-declaration\n", ForOthers, runExplain},
    {"lsp", "", "Run the language server on standard input and output", "",
     ForLsp, runLsp},
    {"completion", "bash|zsh|fish", "Print a script for a shell's completion",
     "  source <(texmigrate completion bash)\n", ForOthers, runCompletion},
};

} // namespace

static std::string wordsAfter(const Command &Of) {
  if (Of.Run == runExplain)
    return llvm::join(allCodes(), " ");
  return Of.Run == runCompletion
             ? "bash zsh fish"
             : llvm::join(Arguments::spellings(Of.Options), " ");
}

static Expected<bool> runCompletion(const Arguments &Given) {
  const std::string Names = llvm::join(
      llvm::map_range(Commands, [](const Command &C) { return C.Name; }), " ");
  const StringRef Shell = Given.value(OPT_INPUT);
  if (Shell == "fish") {
    outs() << "complete -c texmigrate -n __fish_use_subcommand -f -a '" << Names
           << "'\n";
    for (const Command &Next : Commands)
      outs() << "complete -c texmigrate -n '__fish_seen_subcommand_from "
             << Next.Name << "' -a '" << wordsAfter(Next) << "'\n";
    return false;
  }
  if (Shell != "bash" && Shell != "zsh")
    return makeError("name a shell: bash, zsh or fish");
  outs() << (Shell == "zsh" ? "autoload -U bashcompinit && bashcompinit\n" : "")
         << "_texmigrate() {\n  local words='" << Names
         << " --help --version' typed=${COMP_LINE:0:$COMP_POINT}\n  "
            "typed=${typed##* }\n  if ((COMP_CWORD > 1)); then\n    case "
            "${COMP_WORDS[1]} in\n";
  for (const Command &Next : Commands)
    outs() << "    " << Next.Name << ") words='" << wordsAfter(Next)
           << "' ;;\n";
  outs()
      << "    esac\n    [[ -z $typed && $words == -* ]] && words=\n  fi\n  "
         "COMPREPLY=($(compgen -W \"$words\" -- \"$typed\"))\n"
      << (Shell == "bash"
              ? "  [[ $typed == *=* ]] && COMPREPLY=(\"${COMPREPLY[@]#*=}\")\n"
              : "")
      << "  return 0\n}\ncomplete -o default -F _texmigrate texmigrate\n";
  return false;
}

static void printOverview() {
  outs() << "texmigrate converts CUDA texture and surface references, which "
            "CUDA 12 removed, to objects.\n\n"
            "USAGE: texmigrate COMMAND [OPTIONS]\n\nCOMMANDS:\n";
  for (const Command &Next : Commands)
    outs() << "  " << llvm::left_justify(Next.Name, 12) << Next.Purpose << '\n';
  outs() << "\nEXAMPLES:\n"
            "  texmigrate check           # what is there?\n"
            "  texmigrate rewrite -i .    # convert it\n"
            "  texmigrate verify          # does it build?\n\n"
            "`texmigrate COMMAND --help` lists a command's options. The exit "
            "status is 0 if nothing remains,\n"
            "1 if something remains for a person, and 2 if texmigrate could "
            "not do its job.\n";
}

static Expected<bool> run(ArrayRef<const char *> Words) {
  const StringRef Name = Words.empty() ? "" : Words.front();
  if (isOneOf(Name, {"--help", "-h", "help"})) {
    printOverview();
    return false;
  }
  if (Name == "--version") {
    outs() << "texmigrate " TEXMIGRATE_VERSION "\n";
    return false;
  }
  const Command *Chosen =
      llvm::find_if(Commands, [&](const Command &C) { return C.Name == Name; });
  if (Chosen == std::end(Commands))
    return makeError((Name.empty() ? "name a command"
                                   : "unknown command '" + Name.str() + "'") +
                     "; see `texmigrate --help`");
  Expected<Arguments> Given =
      Arguments::parse(Words.drop_front(), Chosen->Options);
  if (!Given)
    return Given.takeError();
  if (!Given->has(OPT_Help))
    return Chosen->Run(*Given);
  Arguments::printHelp(
      outs(), Chosen->Options,
      ("texmigrate " + Name + " [OPTIONS] " + Chosen->Operands).str(),
      Chosen->Purpose);
  outs() << (Chosen->Examples.empty() ? "" : "\nEXAMPLES:\n")
         << Chosen->Examples;
  return false;
}

int main(int Count, const char **Words) {
  const bool MayColour =
      llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  outs().enable_colors(MayColour && outs().has_colors());
  errs().enable_colors(MayColour && errs().has_colors());
  errs().SetBuffered();
  Expected<bool> Remains = run(ArrayRef(Words, Count).drop_front());
  outs().flush();
  if (outs().has_error() && Remains)
    Remains = makeError("cannot write to standard output: " +
                        outs().error().message());
  outs().clear_error();
  if (!Remains)
    errs() << "texmigrate: error: " << printable(toString(Remains.takeError()))
           << '\n';
  errs().flush();
  return Remains ? int(*Remains) : 2;
}
