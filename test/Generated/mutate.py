#!/usr/bin/env python3
"""Shows that the generated programs can fail: breaks the shim in turn, and expects a wrong result each time.

Takes the options of compare.py. Give --strategy=global, since only that form orders streams.
"""

import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import compare
import generate
from batches import Built
from trial import Settings, Trial, Verdict

FAULTS = {
    "default address mode": (r"mode = cudaAddressModeClamp", "mode = cudaAddressModeWrap"),
    "size clamp": (r"onLinear && width > size", "onLinear && width >= 0xFFFFFFFF"),
    "stream ordering": (r"TEXSHIM_TRY\(TEXSHIM_CU\(cuStreamWaitEvent\).*;", ""),
}


def spoil(shim: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, shim.read_text())
    if count != 1:
        sys.exit(f"the shim holds {pattern} {count} times, not once")
    shim.write_text(text)


class SpoiledTrial(Trial):
    fault: tuple[str, str]

    def build(self, root: Path, nvcc: Sequence[str], failure: Verdict) -> list[Built]:
        if root == self.converted:
            spoil(root / "texshim/texshim.h", *self.fault)
        return super().build(root, nvcc, failure)


def is_noticed(settings: Settings, numbers: list[int], fault: tuple[str, str]) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        trial = SpoiledTrial(settings, Path(scratch), numbers)
        trial.fault = fault
        trial.judge()
    return any(result.verdict == Verdict.WRONG for result in trial.results.values())


def main() -> int:
    options = compare.parse_options(__doc__)
    settings, groups = compare.settings_of(options), compare.group(generate.numbers_of(options), options.batch)
    missed = [name for name, fault in FAULTS.items() if not any(is_noticed(settings, each, fault) for each in groups)]
    for name in FAULTS:
        print(f"{name}: {'MISSED' if name in missed else 'noticed'}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
