"""Tests that a batch's failure is traced to the programs that cause it. Small C++ programs stand in for CUDA's."""

import math
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

import batches
from generate import folder_of

COMPILER = ["g++", "-x", "c++"]
PRELUDE = """#pragma once
#include <stdio.h>
#include <stdlib.h>
inline void keepMemoryMapped() {}
"""
INCLUDE = '#include "texshim/texshim.h"\n'


class Batches(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.root = Path(scratch.name)

    def build(self, programs: Sequence[tuple[str, str]]) -> list[batches.Built | batches.Broken]:
        """Each program is given as its top lines, and the statements of its main."""
        for number, (top, body) in enumerate(programs):
            folder = folder_of(self.root, number)
            (folder / "texshim").mkdir(parents=True)
            (folder / "texshim/texshim.h").write_text("#pragma once\nnamespace texshim { void bind(); }\n")
            (folder / "main.cu").write_text(f'#include "../prelude.h"\n{top}\nint main() {{ {body} return 0; }}\n')
            batches.share_shim(self.root, number)
        (self.root / "prelude.h").write_text(PRELUDE)
        return list(batches.build(self.root, range(len(programs)), COMPILER, math.inf))

    def broken(self, *tops: str) -> list[int]:
        parts = self.build([(top, "") for top in tops])
        return [part.number for part in parts if isinstance(part, batches.Broken)]

    def printed(self, *bodies: str) -> dict[int, str]:
        says = [f'#define SAY puts("program {number}: ok"), fflush(0)' for number in range(len(bodies))]
        (built,) = self.build(list(zip(says, bodies)))
        assert isinstance(built, batches.Built)
        return batches.run(built.binary, built.numbers, math.inf)

    def test_error_in_a_file(self) -> None:
        self.assertEqual(self.broken("", "nonsense", ""), [1])

    def test_error_that_names_no_program(self) -> None:
        self.assertEqual(self.broken("", "", "void missing(); auto kept = missing;"), [2])

    def test_macros_and_packing_end_with_their_program(self) -> None:
        second = "struct Pair { char c; int N; }; static_assert(sizeof(Pair) == 8);"
        self.assertEqual(len(self.build([("#define N 1\n#pragma pack(1)", ""), (second, "")])), 1)

    def test_neighbour_does_not_supply_the_shim(self) -> None:
        self.assertEqual(self.broken(f"{INCLUDE}using texshim::bind;", "using texshim::bind;"), [1])

    def test_neighbour_does_not_hide_an_include_in_a_namespace(self) -> None:
        self.assertEqual(self.broken(INCLUDE, f"namespace inner {{\n{INCLUDE}}}"), [1])

    def test_crash_costs_one_program(self) -> None:
        self.assertEqual(self.printed("SAY;", "abort();", "SAY;"), {0: "ok", 1: "died with status -6", 2: "ok"})

    def test_reported_fault_costs_one_program(self) -> None:
        self.assertEqual(self.printed("SAY; exit(1);", "SAY;"), {0: "ok", 1: "ok"})

    def test_nothing_starts_after_the_deadline(self) -> None:
        self.assertRaises(batches.OutOfTime, batches.execute, ["true"], self.root, 0)


if __name__ == "__main__":
    unittest.main()
