#!/usr/bin/env python3
"""Converts the current folder, checks what must always hold, and prints the summary and the files.

What must hold: the diff equals the edit in place, `check` finds nothing afterwards, a
second run changes nothing, and the result compiles without a warning.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def run(*command: str, status: int = 0, folder: str = ".", data: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    result = subprocess.run(command, cwd=folder, input=data, capture_output=True)
    if result.returncode != status:
        output = (result.stdout + result.stderr).decode(errors="replace")
        sys.exit(f"{shlex.join(command)} exited {result.returncode}, not {status}\n{output}")
    return result


def files(folder: str) -> dict[str, bytes]:
    found = (path for path in sorted(Path(folder).rglob("*")) if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


def compile_units(names: list[str], flags: str) -> None:
    command = ["nvcc", "-c", "-o", "/dev/null", "-Wno-deprecated-gpu-targets", "-Xcompiler", "-Wall,-Wextra"]
    for name in names:
        messages = run(*command, *shlex.split(flags), name).stderr.decode(errors="replace")
        if "warning" in messages:
            sys.exit(messages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--build", action="append", help="nvcc's flags for one configuration")
    parser.add_argument("--units", help="a pattern for the files to compile (default: *.cu and *.cpp at the top)")
    parser.add_argument("--status", type=int, default=0, help="of rewrite")
    options, flags = parser.parse_known_args()
    rewrite = ["texmigrate", "rewrite", *flags]

    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(".", copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        diff = run(*rewrite, "-j1", status=options.status).stdout
        if diff:
            run("git", "apply", "--whitespace=nowarn", folder=copy, data=diff)
        summary = run(*rewrite, "-j8", "-i", status=options.status).stderr
        if files(copy) != files("."):
            sys.exit("the diff differs from the edit in place")
    if subprocess.run(rewrite, capture_output=True).stdout:
        sys.exit("a second run changes it again")
    if not options.status:
        run("texmigrate", "check")

    patterns = [options.units] if options.units else ["*.cu", "*.cpp"]
    for build in options.build or [""]:
        compile_units([str(path) for pattern in patterns for path in sorted(Path().glob(pattern))], build)
    sys.stdout.buffer.write(summary)
    for name, text in files(".").items():
        if not name.startswith("texshim/"):
            sys.stdout.buffer.write(f"== {name}\n".encode() + text + b"\n")


if __name__ == "__main__":
    main()
