#!/usr/bin/env python3
"""Converts generated programs, and then runs texmigrate on what it wrote.

`merge` puts some of the old lines back, as a merged branch would. `check` must notice, and `rewrite` must arrive at the
first result again. `forms` asks for the global form afterwards, which must give what asking for it at once does.
Classes that hold a handle keep it, so then only the declarations are compared. Variables for a launch's arguments stay
too, so then the handles that are left are compared as well.
A program for which `rewrite` says that it leaves a texture is not counted.
"""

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
from steps import rewrite

# Lines that declare a texture or a type for it, which a branch has no reason to bring again.
DECLARES = re.compile(r"texshim::(?!bind|unbind|get)|TEXSHIM_|#\s*include|\bstatic\b|\b(texture|surface)\s*<")
# What `rewrite` leaves to a person: more where a class holds a handle.
LEFT_WHOLE = re.compile("is left as it is|is now a function")
LEFT = re.compile(rf"{LEFT_WHOLE.pattern}|\[missing-handle\]")
# A constructor that takes a handle.
HOLDS = re.compile(r"\b(Reader|Functor)[\d_]+\([^;{]*[\w>)] tex[\d_]+\)")
# A variable that keeps the order of a launch's arguments.
SEQUENCED = re.compile(r"\boutArg\d* =")
INCLUDES_SHIM = re.compile(r'#include"[./]*texshim/texshim.h"')


def sources(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file())


def statements_of(folder: Path) -> list[str]:
    """Without their layout, and without the namespaces that a parameter had no use for."""
    text = "".join(f"{path.name};{path.read_text()}" for path in sources(folder))
    return [f"{part}\n" for part in re.sub(r"[\s\\]|(::)?(\w+::)*(?=tex\d)", "", text).split(";")]


def without_declarations(statements: list[str]) -> list[str]:
    """Those that the first run split up or made static stay so, and their marks may come in another order."""
    registered = sorted(name for line in statements for name in re.findall(r"TEXSHIM_\w+\(.*\n", line))
    return [line for line in statements if not re.search("__constant__|TEXSHIM_", line)] + registered


def merge_old_lines(original: Path, converted: Path, rng: random.Random) -> int:
    count = 0
    for path in sources(converted):
        old, new = ((folder / path.name).read_bytes().decode().splitlines(True) for folder in (original, converted))
        merged = []
        for kind, first, last, start, end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            takes_old = kind == "replace" and not DECLARES.search("".join(new[start:end])) and rng.random() < 0.3
            merged += old[first:last] if takes_old else new[start:end]
            count += takes_old
        path.write_bytes("".join(merged).encode())
    return count


def check_later_run(root: Path, number: int, options: argparse.Namespace) -> bool:
    """Returns whether the program was of use, and exits if it goes wrong."""
    program = generate.write(root, options.seed, number, options.disguises)
    original = generate.folder_of(root, number)
    (original / ".git").mkdir()
    flags = ["--", *shlex.split(" ".join(program.flags))]
    later = ["--strategy=global"] if options.run == "forms" else []
    wanted, twice = (shutil.copytree(original, root / f"{name}{number}") for name in ("wanted", "twice"))
    if rewrite(wanted, *later, *flags).returncode or rewrite(twice, *flags).returncode:
        return False
    has_holders = any(HOLDS.search(path.read_text()) for path in sources(twice))
    is_sequenced = any(SEQUENCED.search(path.read_text()) for path in sources(twice))
    if options.run == "merge":
        if not merge_old_lines(original, twice, random.Random(f"{options.seed} {number}")):
            return False
        if not subprocess.run(["texmigrate", "check"], cwd=twice, capture_output=True).returncode:
            difference = "".join(difflib.unified_diff(statements_of(wanted), statements_of(twice), n=0))
            sys.exit(f"program {number}: check does not notice\n{difference}")
    result = rewrite(twice, *later, *flags)
    if result.returncode == 1 and (LEFT if has_holders else LEFT_WHOLE).search(result.stdout + result.stderr):
        return False
    expected, found = (without_declarations(statements_of(folder)) for folder in (wanted, twice))
    if later:
        # A header that had a typed handle goes on including the shim.
        expected, found = ([INCLUDES_SHIM.sub("", line) for line in each] for each in (expected, found))
    if later and (has_holders or is_sequenced):
        compared = re.compile("TEXSHIM_" if has_holders else r"TEXSHIM_|\.object\(|cuda\w+Object_t")
        expected, found = ([line for line in lines if compared.search(line)] for lines in (expected, found))
    if result.returncode or expected != found:
        difference = "".join(difflib.unified_diff(expected, found, "one run", "two runs", n=0))
        sys.exit(f"program {number}:\n{result.stderr}{difference}")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", choices=["merge", "forms"])
    generate.add_options(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        count = sum(check_later_run(Path(root), number, options) for number in generate.numbers_of(options))
    print(f"{count} programs gave the files of one run")


if __name__ == "__main__":
    main()
