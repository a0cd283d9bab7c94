"""Builds and runs many programs as one, since starting nvcc and a GPU context takes far longer than they do.

All main.cu files become one unit, all other.cu files another, and so on. Macros and
packing are undone after each program. A failure is traced to the programs that cause it.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from generate import folder_of

UNITS = ("main.cu", "other.cu", "textures.cu", "plain.cpp")
SECONDS_TO_HANG = 30


class OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class Finished:
    status: int
    output: str


@dataclass(frozen=True)
class Built:
    numbers: Sequence[int]
    binary: Path


@dataclass(frozen=True)
class Broken:
    number: int
    messages: str


def execute(command: Sequence[str], folder: Path, deadline: float, seconds: float = 900) -> Finished:
    """A command that takes more than `seconds` is killed, and has failed. Past the deadline, nothing is known."""
    left = deadline - time.time()
    if left <= 0:
        raise OutOfTime
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
    ) as process:
        try:
            output = process.communicate(timeout=min(left, seconds))[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output = process.communicate()[0] + b"\nerror: timed out"
            if left < seconds:
                raise OutOfTime from None
    return Finished(process.returncode, output.decode(errors="replace"))


def share_shim(root: Path, number: int) -> None:
    """A unit can include only one copy of the shim, so a program's own copy gives way to headers that forward to it.

    An earlier program's include must not hide that this one has none, or has it inside a namespace.
    So `texshim` is a macro for nonsense until the program includes the shim, and the first include checks its scope.
    """
    own = folder_of(root, number) / "texshim"
    if not own.exists():
        return
    shutil.copytree(own, root / "texshim", dirs_exist_ok=True)
    check = f"#ifdef texshim\n#undef texshim\nstruct Scope{number};\nusing Global{number} = ::Scope{number};\n#endif"
    for header in own.glob("*.h"):
        header.write_text(f'{check}\n#include "../../texshim/{header.name}"\n')


def keep_helper_apart(root: Path, number: int) -> None:
    """Each program's helper holds other parts, so in one unit each needs names of its own."""
    folder = folder_of(root, number)
    if (folder / "bound_cuda_texture.h").exists():
        for path in filter(Path.is_file, folder.iterdir()):
            names = rb"\w*[Bb]oundCuda\w+|bound_cuda_[0-9a-f]{8}"
            path.write_bytes(re.sub(names, rb"\g<0>_of%d" % number, path.read_bytes()))


def inclusion(root: Path, number: int, unit: str) -> list[str]:
    folder = folder_of(root, number)
    own = [path for path in folder.iterdir() if path.is_file() and path.name != "support.h"]
    macros = {name for path in own for name in re.findall(r"^#define (\w+)", path.read_text(), re.MULTILINE)}
    return [
        f"#define main program{number}",
        "#define texshim shim_was_not_included",
        f'#include "{folder.name}/{unit}"',
        *(f"#undef {name}" for name in sorted(macros | {"main", "texshim"})),
        "#pragma pack()",
    ]


def dispatcher(numbers: Sequence[int]) -> list[str]:
    """Runs the programs that the arguments name."""
    return [
        "int main(int, char **arguments) {",
        "  keepMemoryMapped();",
        "  while (*++arguments) switch (atoi(*arguments)) {",
        *(f"    case {number}: program{number}(); break;" for number in numbers),
        "  }",
        "}",
    ]


def write_units(root: Path, numbers: Sequence[int], stem: str) -> list[str]:
    names = []
    for unit in UNITS:
        members = [number for number in numbers if (folder_of(root, number) / unit).exists()]
        lines = [line for number in members for line in inclusion(root, number, unit)]
        if unit == "main.cu":
            lines += dispatcher(numbers)
        if lines:
            names.append(f"{stem}_{unit}")
            (root / names[-1]).write_text("\n".join([*lines, ""]))
    return names


def blamed(messages: str, numbers: Sequence[int]) -> list[int]:
    """Errors give the program's folder, or a name that holds its number."""
    errors = "\n".join(line for line in messages.splitlines() if re.search("error|undefined|multiple", line, re.I))
    found = re.findall(r"program(\d+)/|[a-zA-Z](\d+)_\d", errors)
    return [number for number in numbers if any(str(number) in match for match in found)]


def build(root: Path, numbers: Sequence[int], nvcc: Sequence[str], deadline: float) -> Iterator[Built | Broken]:
    """A program counts as broken only once it has failed alone."""
    if not numbers:
        return
    stem = f"batch{numbers[0]}x{len(numbers)}"
    result = execute([*nvcc, "-w", *write_units(root, numbers, stem), "-o", stem], root, deadline)
    if not result.status:
        yield Built(numbers, root / stem)
    elif len(numbers) == 1:
        yield Broken(numbers[0], result.output)
    else:
        suspects, middle = blamed(result.output, numbers), len(numbers) // 2
        others = [number for number in numbers if number not in suspects]
        halves = [list(numbers[:middle]), list(numbers[middle:])]
        for part in [*([each] for each in suspects), others] if suspects else halves:
            yield from build(root, part, nvcc, deadline)


def run(binary: Path, numbers: Sequence[int], deadline: float) -> dict[int, str]:
    """The line that each program printed. One that ends the process does not take the later ones with it."""
    printed: dict[int, str] = {}
    while waiting := [number for number in numbers if number not in printed]:
        result = execute([str(binary), *map(str, waiting)], binary.parent, deadline, SECONDS_TO_HANG)
        lines = {int(number): line for number, line in re.findall(r"^program (\d+): (.*)\n", result.output, re.M)}
        printed |= lines
        # A program that reports a fault exits with 1. Any other failure is the next program's, or the last one's.
        if not lines or result.status not in (0, 1):
            printed[waiting[min(len(lines), len(waiting) - 1)]] = f"died with status {result.status}"
    return printed
