#!/usr/bin/env python3
"""Shows that the generated programs can fail: breaks the shim in turn, and expects a difference each time.

Usage: mutate.py FOLDER, which holds recorded batches that are converted to the global form.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FAULTS = {
    "default address mode": ("texture.h", r"address = cudaAddressModeClamp", "address = cudaAddressModeWrap"),
    "size clamp": ("detail/state.h", r"size = request.size < available", "size = request.size < 0xFFFFFFFF"),
    "stream ordering": ("detail/binding.h", r"TEXSHIM_TRY\(cu.streamWaitEvent\(.*\)\);", ""),
}


def is_noticed(batch: Path, file: str, pattern: str, replacement: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(batch, Path(scratch, "batch")))
        text, count = re.subn(pattern, replacement, (copy / "texshim" / file).read_text())
        assert count == 1, f"{file} no longer holds {pattern}"
        (copy / "texshim" / file).write_text(text)
        subprocess.run(["nvcc", "-w", "-arch=native", "main.cu", "wrappers.cpp", "-o", "broken"], cwd=copy, check=True)
        printed = subprocess.run(["./broken"], cwd=copy, capture_output=True, text=True).stdout
    return printed != (batch / "default.expected").read_text()


def main() -> int:
    batches = sorted(Path(sys.argv[1]).iterdir())
    missed = [name for name, fault in FAULTS.items() if not any(is_noticed(batch, *fault) for batch in batches)]
    for name in FAULTS:
        print(f"{name}: {'MISSED' if name in missed else 'noticed'}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
