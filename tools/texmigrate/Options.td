// The command line. Each option lists the commands that take it.

include "llvm/Option/OptParser.td"

def ForRewrite : OptionVisibility;
def ForCheck : OptionVisibility;
def ForVerify : OptionVisibility;
def ForLsp : OptionVisibility;
def ForOthers : OptionVisibility;

class Switch<string name, list<OptionVisibility> commands, string help>
    : Flag<["--"], name>, HelpText<help>, Visibility<commands>;

multiclass Valued<string prefix, string name, string value, list<OptionVisibility> commands, string help> {
  def NAME : Separate<[prefix], name>, MetaVarName<value>, HelpText<help>, Visibility<commands>;
  def NAME#Equals : Joined<[prefix], name#"=">, Alias<!cast<Option>(NAME)>, Visibility<commands>;
}

def Help : Switch<"help", [ForRewrite, ForCheck, ForVerify, ForLsp, ForOthers], "Show this text">;
def : Flag<["-"], "h">, Alias<Help>, Visibility<[ForRewrite, ForCheck, ForVerify, ForLsp, ForOthers]>;
def Rest : Option<["--"], "", KIND_REMAINING_ARGS>, Visibility<[ForRewrite, ForVerify]>;
def Jobs : JoinedOrSeparate<["-"], "j">, MetaVarName<"N">, HelpText<"Use N threads (default: one for each core)">,
           Visibility<[ForRewrite, ForCheck, ForVerify]>;
defm Exclude : Valued<"--", "exclude", "PATTERN", [ForRewrite, ForCheck, ForVerify], "Skip what matches, as in .gitignore">;
defm BuildDir : Valued<"-", "p", "BUILD_DIR", [ForRewrite, ForVerify], "Read compile_commands.json there">;

def InPlace : Flag<["-"], "i">, HelpText<"Apply the conversion">, Visibility<[ForRewrite]>;
defm Out : Valued<"--", "out", "DIR", [ForRewrite], "Write a converted copy">;
defm ExportFixes : Valued<"--", "export-fixes", "FILE", [ForRewrite], "Write clang-apply-replacements YAML, and the shim">;
defm Only : Valued<"--", "only", "NAME", [ForRewrite], "Convert just this texture; can be repeated">;
defm Strategy : Valued<"--", "strategy", "auto|param|global", [ForRewrite], "Kernel parameters where provable, always, or never">;
defm Runtime : Valued<"--", "runtime", "shim|none", [ForRewrite], "Use texshim, or plain CUDA where that is provably the same">;
defm GlobalMemory : Valued<"--", "global-memory", "constant|device", [ForRewrite], "Where the global form keeps handles">;
defm ShimDir : Valued<"--", "shim-dir", "DIR", [ForRewrite], "Put the folder texshim there">;
def InstalledShim : Switch<"installed-shim", [ForRewrite], "Include <texshim/texshim.h>, and copy nothing">;
def FixBlockers : Switch<"fix-blockers", [ForRewrite], "Also fix other CUDA 13 removals that have an exact equivalent">;
def DumpPlan : Switch<"dump-plan", [ForRewrite], "Print every decision in place of the diff">;

defm Format : Valued<"--", "format", "text|json|sarif|github|gitlab", [ForCheck], "How to print findings">;
defm Baseline : Valued<"--", "baseline", "FILE", [ForCheck], "Fail only on findings that are not in FILE">;
defm WriteBaseline : Valued<"--", "write-baseline", "FILE", [ForCheck], "Accept the present findings">;
def Blockers : Switch<"blockers", [ForCheck], "Also fail on other things that CUDA 12 and 13 removed">;
def ListSkipped : Switch<"list-skipped", [ForCheck], "List the files that were not read, and why">;

defm Build : Valued<"--", "build", "COMMAND", [ForVerify], "Run the project's own build in place of nvcc">;
defm Nvcc : Valued<"--", "nvcc", "PATH", [ForVerify], "The compiler to run">;

def Stdio : Flag<["--"], "stdio">, Visibility<[ForLsp]>;
def Transcript : Flag<["--"], "transcript">, Visibility<[ForLsp]>;
