#!/usr/bin/env python3
"""Times converted code beside the original, built with CUDA 11.8, and a port by hand.

`gpu.py FOLDER --nvcc11 NVCC` builds the programs into FOLDER, times nvcc, and runs them.
Without a GPU add --build-only, copy FOLDER to a machine that has one, and there run
`FOLDER/gpu.py FOLDER`.
"""

import argparse
import os
import resource
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = ("reference", "hand", "param", "global")


def build(folder: Path, tool: str, nvcc: list[str], nvcc11: list[str]) -> None:
    flags = ["-O2", "-w", "-arch=sm_90", "-Xcompiler", "-pthread"]
    sources = HERE / "programs"
    folder.mkdir(parents=True)
    shutil.copy(__file__, folder)
    subprocess.run([*nvcc11, *flags, sources / "legacy.cu", "-o", folder / "reference.bin"], check=True)
    shim = HERE.parents[1] / "lib/Runtime"
    subprocess.run([*nvcc, *flags, "-I", shim, sources / "hand_port.cu", "-o", folder / "hand.bin"], check=True)
    for form in PROGRAMS[2:]:
        subprocess.run([tool, "rewrite", f"--strategy={form}", "--out", folder / form, sources], check=True)
        subprocess.run([*nvcc, *flags, folder / form / "legacy.cu", "-o", folder / f"{form}.bin"], check=True)


def processor_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_compiler(tool: str, nvcc: list[str]) -> None:
    """A small file with the shim, over the same file with plain objects. Each is the least of 7 turns."""
    with tempfile.TemporaryDirectory() as scratch:
        sources = []
        for runtime in ("shim", "none"):
            # A copy, so that the rest of this repository is not its context.
            out = shutil.copytree(HERE.parents[1] / "samples/rotate", f"{scratch}/{runtime}")
            subprocess.run([tool, "rewrite", f"--runtime={runtime}", "-i", out], check=True, capture_output=True)
            sources.append(f"{out}/main.cu")
        for flags in map(str.split, ["", "-O2"]):
            commands = [[*nvcc, *flags, "-c", source, "-o", os.devnull] for source in sources]
            turns = [[processor_seconds(command) for command in commands] for _ in range(7)]
            shim, plain = min(turn[0] for turn in turns), min(turn[1] for turn in turns)
            print(f"{shlex.join(['nvcc', *flags]):24}{shim:10.2f} s over {plain:.2f} s: {shim / plain:.2f}")


def measure(folder: Path, binds: int) -> dict[str, dict[str, float]]:
    """The least of three turns each, which take turns so that drift hits all alike."""
    rows: dict[str, dict[str, float]] = {}
    for turn in range(3):
        for program in PROGRAMS:
            count = 0 if turn else {"param": binds, "global": binds // 10}.get(program, 0)
            output = subprocess.check_output([folder.resolve() / f"{program}.bin", str(count)], text=True)
            for name, value in map(str.split, output.splitlines()):
                row = rows.setdefault(name, {})
                row[program] = min(float(value), row.get(program, float("inf")))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--texmigrate", default="build/bin/texmigrate")
    parser.add_argument("--nvcc", type=shlex.split, default=["nvcc"])
    parser.add_argument("--nvcc11", type=shlex.split, help="CUDA 11.8's, with any flags")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--binds", type=int, default=10_000_000, help="distinct ones; a tenth in the global form")
    options = parser.parse_args()
    if options.nvcc11:
        build(options.folder, options.texmigrate, options.nvcc, options.nvcc11)
        time_compiler(options.texmigrate, options.nvcc)
    if options.build_only:
        return
    ratios = [("param", "reference"), ("global", "reference"), ("hand", "param"), ("hand", "global")]
    print(f"{'':24}" + "".join(f"{name:>12}" for name in [*PROGRAMS, *(f"{a[:4]}/{b[:4]}" for a, b in ratios)]))
    for name, row in measure(options.folder, options.binds).items():
        cells = [row.get(program) for program in PROGRAMS]
        cells += [row[a] / row[b] if min(row.get(a, 0), row.get(b, 0)) > 0 else None for a, b in ratios]
        print(f"{name:24}" + "".join(" " * 12 if cell is None else f"{cell:12.3f}" for cell in cells))


if __name__ == "__main__":
    main()
