#!/usr/bin/env python3
"""Prints docs/reasons.md from the table of reasons."""

import re
from pathlib import Path

SECTIONS = {
    "NOT_PARAMETER": "Why a texture becomes a global",
    "NOT_PLAIN": "Why `--runtime=none` leaves a texture",
    "LEFT": "Why a texture is left in any mode",
}


def as_cell(literal: str) -> str:
    text = re.sub(r"'?\{\d\}'?", "…", literal.replace('\\"', '"'))
    return text[0].upper() + text[1:]


def main() -> None:
    table = (Path(__file__).parent.parent / "lib/Support/Reasons.def").read_text()
    print("# Reasons\n\nEvery reason that `rewrite` gives. `test/Unit/ReasonsTest.cpp` has programs that show them.")
    for macro, title in SECTIONS.items():
        columns = ["Name", "Reason"] + ["Fix"] * (macro == "LEFT")
        print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
        for name, rest in re.findall(rf"^{macro}\((\w+), (.*)\)$", table, re.MULTILINE):
            cells = map(as_cell, re.findall(r'"((?:[^"\\]|\\.)*)"', rest))
            print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
