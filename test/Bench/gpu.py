#!/usr/bin/env python3
"""Times converted code beside the original, built with CUDA 11.8, and a port by hand.

`gpu.py FOLDER --nvcc11 NVCC` builds the programs into FOLDER and runs them. Without
a GPU add --build-only, copy FOLDER to a machine that has one, and there run
`FOLDER/gpu.py FOLDER`.
"""

import argparse
import shlex
import shutil
import subprocess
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
