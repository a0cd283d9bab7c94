#!/usr/bin/env python3
"""Times texmigrate beside Clang and ripgrep, and on inputs of ten times the size.

With no options it uses generated trees. Each time is the least of a few runs.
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
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "test/Tools"))
from lsp_client import Client  # noqa: E402

NAMES = (
    r"\b(texture|surface)\s*<|(texture|surface)Reference|cuda(Bind|Unbind)(Texture|Surface)|cudaGet(Texture|Surface)"
    r"|cuTexRef|cuSurfRef|cuModuleGet(Tex|Surf)Ref|cuParamSetTexRef|get_texref|\b(tex|surf)([123]D|Cubemap)"
)
Command = Sequence[str | Path]


def seconds(action: Callable[[], object], runs: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


def run(command: Command) -> int:
    """Returns the peak memory in MiB."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return int(os.wait4(process.pid, 0)[2].ru_maxrss) // 1024


def timed(command: Command, runs: int = 3) -> float:
    return seconds(lambda: run(command), runs)


def report(name: str, ours: float, other: float, note: str = "") -> None:
    print(f"{name:40}{ours * 1e3:10.1f} ms{other * 1e3:10.1f} ms{ours / other:8.3f}  {note}", flush=True)


def write_tree(folder: Path, files: int = 10, textures: int = 4, depth: int = 4, padding: int = 200) -> Path:
    folder.mkdir()
    for file in range(files):
        lines = [f"__device__ float plain{file}_{n}(float x) {{ return x * {n}; }}" for n in range(padding)]
        for name in (f"t{file}_{n}" for n in range(textures)):
            lines += [f"texture<float> {name};", f"__device__ float {name}_0() {{ return tex1Dfetch({name}, 0); }}"]
            lines += [f"__device__ float {name}_{n + 1}() {{ return {name}_{n}(); }}" for n in range(depth)]
            lines += [
                f"__global__ void {name}_kernel(float *out) {{ *out = {name}_{depth}(); }}",
                f"void {name}_run(float *p) {{ cudaBindTexture(0, {name}, p); {name}_kernel<<<1, 1>>>(p); }}",
            ]
        (folder / f"unit{file}.cu").write_text("\n".join(lines) + "\n")
    return folder


def compare_with_clang(tool: str, tree: Path, clang: list[str]) -> None:
    """The baseline parses only the .cu files that name a reference, and stops at a missing header."""
    units = subprocess.check_output(["rg", "-l", "-g", "*.cu", NAMES, tree], text=True).splitlines()
    parse = [*clang, "-fsyntax-only", "--cuda-host-only", "-w", "-I", str(tree)]
    baseline = sum(timed([*parse, unit], 1) for unit in units)
    rewrite: Command = [tool, "rewrite", tree]
    report(f"rewrite {tree.name} / clang", timed(rewrite), baseline, f"{len(units)} units, {run(rewrite)} MiB")


def compare_with_ripgrep(tool: str, tree: Path) -> None:
    search: Command = ["rg", "-c", "--no-unicode", NAMES, tree]
    report(f"check {tree.name} / rg", timed([tool, "check", tree], 5), timed(search, 5))


def scale(tool: str, scratch: Path) -> None:
    for what, size in {"files": 100, "textures": 40, "depth": 40, "padding": 2000}.items():
        small, large = (write_tree(scratch / f"{what}{n}", **{what: n}) for n in (size, size * 10))
        memory = f"{run([tool, 'rewrite', large])} MiB / {run([tool, 'rewrite', small])} MiB"
        report(f"{what} {size * 10} / {size}", timed([tool, "rewrite", large]), timed([tool, "rewrite", small]), memory)


def time_server(tool: str, scratch: Path) -> None:
    file = write_tree(scratch / "editor", files=1, textures=25, padding=4800) / "unit0.cu"
    client = Client(tool, file.parent)
    line = client.open(file)[0]["range"]["start"]["line"]
    diagnose = seconds(lambda: client.open(file), 10)
    report("diagnostics on 5,000 lines / goal", diagnose, 0.020)
    report("a change, then a quick fix / goal", seconds(lambda: (client.open(file), client.actions(file, line))), 0.300)
    client.server.kill()


def time_compiler(tool: str, scratch: Path, nvcc: list[str]) -> None:
    """The original includes nothing of the shim, so this needs an nvcc that still has references."""
    subprocess.run([tool, "rewrite", "--out", scratch / "out", ROOT / "samples/rotate"], capture_output=True)
    converted, original = (
        timed([*nvcc, "-w", "-c", folder / "main.cu", "-o", os.devnull], 7)
        for folder in (scratch / "out", ROOT / "samples/rotate")
    )
    report("nvcc, converted / original", converted, original)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--texmigrate", default=str(ROOT / "build/bin/texmigrate"))
    parser.add_argument("--clang", type=shlex.split, default=["clang++-22"], help="with --cuda-path of CUDA 11.8")
    parser.add_argument("--nvcc11", type=shlex.split, help="CUDA 11.8's, with any flags")
    parser.add_argument("--rewrite", type=Path, nargs="*", default=[], metavar="TREE", help="real code to convert")
    parser.add_argument("--check", type=Path, nargs="*", default=[], metavar="TREE", help="real code to search")
    options = parser.parse_args()
    tool = options.texmigrate
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        small = Path(shutil.copytree(ROOT / "samples/rotate", scratch / "one-file"))
        for tree in [small, *(options.rewrite or [write_tree(scratch / "generated", files=15)])]:
            compare_with_clang(tool, tree, options.clang)
        for tree in [small, *options.check]:
            compare_with_ripgrep(tool, tree)
        scale(tool, scratch)
        time_server(tool, scratch)
        if options.nvcc11:
            time_compiler(tool, scratch, options.nvcc11)


if __name__ == "__main__":
    main()
