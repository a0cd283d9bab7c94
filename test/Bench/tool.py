#!/usr/bin/env python3
"""Times texmigrate beside Clang, ripgrep and nvcc, and on inputs of ten times the size.

Each figure is the least of a few runs. CPU time is user and system time together.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from shapes import SHAPES, write_shape

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "test/Tools"))
from lsp_client import Client  # noqa: E402

NAMES = (
    r"\b(texture|surface)\s*<|(texture|surface)Reference|cuda(Bind|Unbind)(Texture|Surface)|cudaGet(Texture|Surface)"
    r"|cuTexRef|cuSurfRef|cuModuleGet(Tex|Surf)Ref|cuParamSetTexRef|get_texref|\b(tex|surf)([123]D|Cubemap)"
)
COLUMNS = (("wall", 1e3, "ms"), ("CPU", 1e3, "ms"), ("memory", 1, "MiB"))
Command = Sequence[str | Path]
Job = Callable[[], "Cost"]


class Cost(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float  # At least the size of this script's process, from which it starts.


def cost_of(process: subprocess.Popen[bytes], start: float) -> Cost:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{process.args!r} ended with status {process.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run(*command: str | Path) -> Cost:
    start = time.perf_counter()
    return cost_of(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), start)


def run_all(commands: Sequence[Command]) -> Cost:
    walls, cpus, sizes = zip(*(run(*command) for command in commands))
    return Cost(sum(walls), sum(cpus), max(sizes))


def run_session(tool: str, file: Path) -> Cost:
    """Opens the file in the language server, and asks for the fixes at its first finding."""
    start = time.perf_counter()
    client = Client(tool, file.parent)
    client.actions(file, client.open(file)[0]["range"]["start"]["line"])
    client.request("shutdown", None)
    client.send("exit", None)
    return cost_of(client.server, start)


def serve(tool: str, tree: Path) -> Cost:
    """From another process, or the answers would add to the memory of all later runs."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(run_session, tool, tree / "0.cu").result()


def compare(name: str, first: Job, second: Job, runs: int) -> None:
    """The two take turns, so that other load on the machine hits both alike."""
    turns = [(first(), second()) for _ in range(runs)]
    ours, other = ([min(column) for column in zip(*costs)] for costs in zip(*turns))
    cells = (
        f"{what} {a * scale:7.1f} /{b * scale:7.1f} {unit} ={a / b:6.2f}"
        for (what, scale, unit), a, b in zip(COLUMNS, ours, other)
    )
    print(f"{name:34}", *cells, sep="   ", flush=True)


def beside_clang(options: argparse.Namespace, _scratch: Path) -> None:
    """rewrite / Clang, which parses only the .cu files that name a reference and stops at a missing header"""
    for tree in options.trees:
        units = subprocess.check_output(["rg", "-l", "-g", "*.cu", NAMES, tree], text=True).splitlines()
        parses = [[*options.clang, "-fsyntax-only", "--cuda-host-only", "-w", "-I", tree, unit] for unit in units]
        name = f"{tree.name}, {len(units)} units"
        compare(name, lambda: run(options.texmigrate, "rewrite", tree), lambda: run_all(parses), options.runs)


def beside_ripgrep(options: argparse.Namespace, _scratch: Path) -> None:
    """check / ripgrep, searching for the same names"""
    for tree in options.trees:
        search = ("rg", "-c", "--no-unicode", NAMES, tree)
        compare(tree.name, lambda: run(options.texmigrate, "check", tree), lambda: run(*search), options.runs)


def beside_original(options: argparse.Namespace, scratch: Path) -> None:
    """nvcc on a converted sample / on its original"""
    sample = ROOT / "samples/rotate"
    run(options.texmigrate, "rewrite", "--out", scratch, sample)
    build = (*options.nvcc11, "-w", "-c", "-o", os.devnull)
    compare("nvcc", lambda: run(*build, scratch / "main.cu"), lambda: run(*build, sample / "main.cu"), options.runs)


def compare_sizes(options: argparse.Namespace, name: str, large: Path, small: Path) -> None:
    tool, runs = options.texmigrate, options.runs
    for command in ("check", "rewrite"):
        compare(f"{name}: {command}", lambda: run(tool, command, large), lambda: run(tool, command, small), runs)


def growth(options: argparse.Namespace, scratch: Path) -> None:
    """generated code of ten times the size / of the size shown"""
    for shape in options.shape or SHAPES:
        size, tool = SHAPES[shape].size, options.texmigrate
        large, small = (write_shape(scratch / f"{shape}{n}", shape, n) for n in (10 * size, size))
        compare_sizes(options, f"{shape} {size}", large, small)
        compare(f"{shape} {size}: lsp", lambda: serve(tool, large), lambda: serve(tool, small), options.runs)


def copies(options: argparse.Namespace, scratch: Path) -> None:
    """ten copies of the trees / one copy"""
    git = shutil.ignore_patterns(".git")
    for tree in options.trees:
        for number in range(10):
            shutil.copytree(tree, scratch / str(number) / tree.name, symlinks=True, ignore=git)
    compare_sizes(options, "ten copies", scratch, scratch / "0")


def editor(options: argparse.Namespace, scratch: Path) -> None:
    """the language server's delays, on a file of 5,000 lines"""
    file = write_shape(scratch, "lines", 4800) / "0.cu"
    resolves = {"textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}}
    client = Client(options.texmigrate, scratch, capabilities=resolves)
    delays: list[tuple[float, float]] = []
    for _ in range(options.runs):
        start = time.perf_counter()
        line = client.open(file, file.read_text() + "\n" * len(delays))[0]["range"]["start"]["line"]
        diagnosed = time.perf_counter()
        client.actions(file, line)
        delays.append((diagnosed - start, time.perf_counter() - diagnosed))
    client.server.kill()
    diagnostics, fixes = (min(column) * 1e3 for column in zip(*delays))
    print(f"diagnostics after a change {diagnostics:.1f} ms, then the list of quick fixes {fixes:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--texmigrate", default=str(ROOT / "build/bin/texmigrate"))
    parser.add_argument("--runs", type=int, default=3)
    commands = parser.add_subparsers(required=True)

    def add(name: str, measure: Callable[[argparse.Namespace, Path], None], on_trees: bool) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=measure.__doc__)
        command.set_defaults(measure=measure)
        if on_trees:
            command.add_argument("trees", type=Path, nargs="+", metavar="TREE")
        return command

    add("check", beside_ripgrep, True)
    add("rewrite", beside_clang, True).add_argument(
        "--clang", type=shlex.split, default=["clang++-22"], help="with --cuda-path of CUDA 11.8"
    )
    add("growth", growth, False).add_argument("--shape", choices=SHAPES, action="append", help="default: all")
    add("copies", copies, True)
    add("editor", editor, False)
    add("nvcc", beside_original, False).add_argument("nvcc11", type=shlex.split, help="CUDA 11.8's, with any flags")
    options = parser.parse_args()
    print(options.measure.__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        options.measure(options, Path(scratch))


if __name__ == "__main__":
    main()
