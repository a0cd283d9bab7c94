#!/usr/bin/env python3
"""Converts, builds and runs small CUDA programs, and compares what they print.

A case is a folder whose .cu, .cpp and .c files make one program. It may also have
  builds          one line "NAME: flags" for each configuration (default: "default:")
  modules         the sources to compile to PTX
  libraries       the sources to build as shared libraries
  NAME.expected   what the configuration prints

To test on a machine that has a GPU and nvcc but no LLVM, `bundle` here, copy the
folder, and there run `./cases.py test .` inside it.
"""

import argparse
import difflib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

STRATEGIES = ("auto", "global")


@dataclass(frozen=True)
class Program:
    folder: Path
    name: str
    flags: tuple[str, ...]

    @property
    def expected(self) -> Path:
        return self.folder / f"{self.name}.expected"

    def __str__(self) -> str:
        return f"{self.folder}:{self.name}"


class Failure(Exception):
    pass


def execute(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=900)
    if result.returncode:
        output = result.stdout[-500:] + result.stderr[-1500:]
        raise Failure(f"{shlex.join(command)} exited {result.returncode}\n{output}")
    return result


def listed(folder: Path, name: str) -> list[str]:
    return (folder / name).read_text().splitlines() if (folder / name).exists() else []


def case_folders(root: Path) -> list[Path]:
    return sorted({source.parent for source in root.rglob("main.*")})


def programs(root: Path) -> list[Program]:
    return [
        Program(folder, name, tuple(flags.split()))
        for folder in case_folders(root)
        for name, flags in (line.split(":", 1) for line in listed(folder, "builds") or ["default:"])
    ]


def convert(tool: str, folder: Path, strategy: str) -> None:
    rewrite = [tool, "rewrite", f"--strategy={strategy}"]
    (folder / ".git").mkdir(exist_ok=True)  # Makes it a project of its own.
    execute([*rewrite, "-i", "."], folder)
    execute([tool, "check", "."], folder)
    if execute([*rewrite, "."], folder).stdout:
        raise Failure("a second run changes it again")
    shutil.rmtree(folder / ".git")


def build(program: Program, nvcc: list[str]) -> None:
    folder = program.folder
    modules, libraries = listed(folder, "modules"), listed(folder, "libraries")
    sources = [
        str(source.relative_to(folder))
        for pattern in ("*.cu", "*.cpp", "*.c", "texshim/*.cpp")
        for source in sorted(folder.glob(pattern))
        if source.name not in modules + libraries
    ]
    common = [*nvcc, *program.flags]
    steps = [[*common, "-ptx", module] for module in modules]
    steps += [[*common, "-shared", "-Xcompiler", "-fPIC", name, "-o", f"{Path(name).stem}.so"] for name in libraries]
    steps.append([*common, *sources, "-o", f"{program.name}.bin", *(["-lcuda"] if modules else [])])
    for step in steps:
        lines = execute(step, folder).stderr.splitlines()
        warnings = [line for line in lines if "warning" in line and "texshim" in line.lower()]
        if warnings:
            raise Failure("\n".join(warnings))


def output_of(program: Program) -> str:
    return execute([f"./{program.name}.bin"], program.folder).stdout


def compare(program: Program) -> None:
    expected, printed = program.expected.read_text(), output_of(program)
    if expected != printed:
        lines = list(difflib.unified_diff(expected.splitlines(), printed.splitlines(), "expected", "printed", n=0))
        raise Failure("\n".join(line.rstrip() for line in lines[:20]))


def for_each(verb: str, items: Iterable[object], action: Callable[..., object], workers: int | None = None) -> bool:
    def attempt(item: object) -> bool:
        try:
            action(item)
        except (Failure, OSError, subprocess.TimeoutExpired) as failure:
            print(f"FAIL {verb} {item}: {failure}", flush=True)
            return False
        return True

    with ThreadPoolExecutor(workers or os.cpu_count()) as pool:
        results = list(pool.map(attempt, items))
    print(f"{verb}: {sum(results)} passed, {len(results) - sum(results)} failed", flush=True)
    return bool(results) and all(results)


def bundle(tool: str, cases: Path, out: Path) -> bool:
    for strategy in STRATEGIES:
        shutil.copytree(cases, out / strategy, ignore=shutil.ignore_patterns("*.bin"))
    shutil.copy(__file__, out)
    return for_each("convert", case_folders(out), lambda case: convert(tool, case, case.relative_to(out).parts[0]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "verb",
        choices=["bundle", "build", "run", "test", "record"],
        help="bundle: convert the cases into FOLDER, in both forms; test: build and run; record: write NAME.expected",
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", type=Path, default=Path(__file__).parent / "cases", help="what to bundle")
    parser.add_argument("--texmigrate", default="build/bin/texmigrate")
    parser.add_argument("--nvcc", type=shlex.split, default=["nvcc", "-arch=native"], help="with any flags")
    options = parser.parse_args()
    if options.verb == "bundle":
        tool = os.path.abspath(shutil.which(options.texmigrate) or options.texmigrate)
        return int(not bundle(tool, options.cases, options.folder))
    chosen = programs(options.folder)
    passed = True
    if options.verb in ("build", "test"):
        passed &= for_each("build", chosen, lambda program: build(program, options.nvcc))
    if options.verb in ("run", "test"):
        passed &= for_each("run", chosen, compare, workers=4)
    if options.verb == "record":
        passed &= for_each("record", chosen, lambda program: program.expected.write_text(output_of(program)), workers=4)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
