#!/usr/bin/env python3
"""Converts generated programs one texture at a time, in random orders, and compares the files with those of one run."""

import argparse
import difflib
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import generate


def rewrite(folder: Path, *options: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["texmigrate", "rewrite", "-i", *options], cwd=folder, capture_output=True, text=True)


def lines_of(folder: Path) -> list[str]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return [f"{path.relative_to(folder)}: {line}" for path in paths for line in path.read_text().splitlines(True)]


def build(folder: Path, nvcc: str, flags: list[str]) -> str:
    """Returns the errors."""
    units = sorted(path.name for path in folder.iterdir() if path.suffix in (".cu", ".cpp"))
    command = [*shlex.split(nvcc), *flags, *units, "-o", str(folder.parent / "program")]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return result.stdout + result.stderr if result.returncode else ""


def check_steps(root: Path, number: int, options: argparse.Namespace) -> bool:
    """Returns whether the program has several steps, and exits if they go wrong."""
    program = generate.write(root, options.seed, number, options.disguises)
    original = generate.folder_of(root, number)
    (original / ".git").mkdir()
    flags = shlex.split(" ".join(program.flags))
    whole = shutil.copytree(original, root / f"whole{number}")
    result = rewrite(whole, "--", *flags)
    names = sorted(set(re.findall(r"^  \S+:\d+ +(\S+) +(?:parameter|global|member)", result.stderr, re.MULTILINE)))
    if result.returncode or len(names) < 2:
        return False
    random.Random(f"{options.seed} {number}").shuffle(names)
    for name in names:
        step = rewrite(original, "--only", name, "--", *flags)
        errors = step.stderr if step.returncode else options.nvcc11 and build(original, options.nvcc11, flags)
        if errors:
            sys.exit(f"program {number}, step {name} of {names}:\n{errors}")
    if difference := "".join(difflib.unified_diff(lines_of(whole), lines_of(original), "one run", "steps", n=1)):
        sys.exit(f"program {number}, steps {names}:\n{difference}")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    generate.add_options(parser)
    parser.add_argument("--nvcc11", help="the command of CUDA 11.8, to build after each step")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        count = sum(check_steps(Path(root), number, options) for number in generate.numbers_of(options))
    print(f"{count} programs gave the same files in steps")


if __name__ == "__main__":
    main()
