"""Takes one batch of programs from their seeds to a verdict for each."""

import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import batches
import generate
from batches import Broken, Built
from generate import folder_of
from program import flags_of


class Verdict(Enum):
    AGREES = "agree with CUDA 11.8"
    AGREES_ON_ERROR = "agree, and a bind or launch fails in both"
    BUILDS = "build (not run)"
    REFUSED = "refused"
    WRONG = "wrong"
    BROKEN = "exit 0 and do not build"
    TOOL_FAILED = "made the tool fail"
    INVALID = "invalid for CUDA 11.8"
    UNFINISHED = "not finished in time"


PASSES = (Verdict.AGREES, Verdict.AGREES_ON_ERROR, Verdict.BUILDS)
FAILURES = (Verdict.WRONG, Verdict.BROKEN, Verdict.TOOL_FAILED, Verdict.INVALID)


@dataclass(frozen=True)
class Settings:
    seed: int
    disguises: Sequence[str]
    texmigrate: str
    strategy: str
    runtime: str
    nvcc: Sequence[str]
    nvcc11: Sequence[str]  # Empty to leave the originals unbuilt.
    runs: bool
    rechecks: bool
    deadline: float


@dataclass
class Result:
    number: int
    disguises: set[str] = field(default_factory=set)
    verdict: Verdict = Verdict.UNFINISHED
    reason: str = ""  # One line, by which results are grouped.
    log: str = ""
    parameters: int = 0
    textures: int = 0
    files: dict[str, bytes] = field(default_factory=dict)  # Only of a failure or refusal.

    def settle(self, verdict: Verdict, reason: str = "", log: str = "") -> None:
        self.verdict, self.reason = verdict, reason
        self.log += log


def first_error(messages: str) -> str:
    """With its place and numbers removed, so that errors of one kind read the same."""
    match = re.search(r"(?:error|fatal|warning)[^:\n]*: (.*)|(undefined reference.*|multiple definition.*)", messages)
    line = (match[1] or match[2]) if match else messages.strip().partition("\n")[0]
    return re.sub(r"\d+_\d+| ?\(\S+:\d+\)", "", line)[:160]


class Trial:
    def __init__(self, settings: Settings, root: Path, numbers: Sequence[int]) -> None:
        self.settings = settings
        self.originals, self.converted = root / "original", root / "converted"
        self.flags = flags_of(numbers[0])
        self.results = {number: Result(number) for number in numbers}

    def pending(self) -> list[int]:
        # A unit reads the shim once, so only its first program's macros and pragmas come before it.
        def hostility(number: int) -> int:
            return sum(name.startswith("project/") for name in self.results[number].disguises)

        numbers = [number for number, result in self.results.items() if result.verdict == Verdict.UNFINISHED]
        return sorted(numbers, key=hostility, reverse=True)

    def tool(self, folder: Path, *arguments: str) -> batches.Finished:
        return batches.execute([self.settings.texmigrate, *arguments, "-j1", "."], folder, self.settings.deadline, 60)

    def convert(self, result: Result) -> None:
        folder = folder_of(self.converted, result.number)
        shutil.copytree(folder_of(self.originals, result.number), folder)
        (folder / ".git").mkdir()  # Makes it a project of its own.
        rewrite = ["rewrite", f"--strategy={self.settings.strategy}", f"--runtime={self.settings.runtime}"]
        finished = self.tool(folder, *rewrite, "-i")
        result.log = finished.output
        if finished.status:
            # Every use that is left gets a finding, and only the others say why.
            reason = first_error(re.sub(r".*\[reference-\w+\]\n", "", result.log))
            result.settle(Verdict.REFUSED if finished.status == 1 else Verdict.TOOL_FAILED, reason)
            return
        forms = re.findall(r"^  \S+:\d+ +\S+ +(\w+)", finished.output, re.MULTILINE)
        result.parameters, result.textures = forms.count("parameter"), len(forms)
        if self.settings.rechecks:
            check, again = self.tool(folder, "check"), self.tool(folder, *rewrite)
            if check.status or again.status or "\n+++ " in again.output:
                result.settle(Verdict.TOOL_FAILED, "a second run finds more to do", check.output + again.output)
        batches.share_shim(self.converted, result.number)
        batches.keep_helper_apart(self.converted, result.number)

    def build(self, root: Path, nvcc: Sequence[str], failure: Verdict) -> list[Built]:
        built = []
        for part in batches.build(root, self.pending(), [*nvcc, *self.flags], self.settings.deadline):
            if isinstance(part, Broken):
                self.results[part.number].settle(failure, first_error(part.messages), part.messages)
            else:
                built.append(part)
        return built

    def compare(self, originals: list[Built], converted: list[Built]) -> None:
        deadline, pending = self.settings.deadline, self.pending()
        printed: dict[int, str] = {}
        for part in converted:
            printed |= batches.run(part.binary, part.numbers, deadline)
        for part in originals:
            wanted = [number for number in part.numbers if number in pending]
            for number, expected in batches.run(part.binary, wanted, deadline).items():
                result, log = self.results[number], f"CUDA 11.8: {expected}\nconverted: {printed[number]}\n"
                # Two programs that fault alike would agree without having read anything.
                if not re.match(r"errors \d+ \d+ 0,", expected):
                    result.settle(Verdict.INVALID, expected.partition(",")[0], log)
                elif printed[number] == expected:
                    result.settle(Verdict.AGREES if expected.startswith("errors 0 0") else Verdict.AGREES_ON_ERROR)
                else:
                    result.settle(Verdict.WRONG, printed[number].partition(",")[0], log)

    def judge(self) -> None:
        settings = self.settings
        for result in self.results.values():
            program = generate.write(self.originals, settings.seed, result.number, settings.disguises)
            result.disguises = program.disguises
        # The originals come first, so that a refusal is never of a program that was invalid anyway.
        originals = self.build(self.originals, settings.nvcc11, Verdict.INVALID) if settings.nvcc11 else []
        for number in self.pending():
            self.convert(self.results[number])
        converted = self.build(self.converted, settings.nvcc, Verdict.BROKEN)
        if settings.runs:
            self.compare(originals, converted)
        else:
            for number in self.pending():
                self.results[number].settle(Verdict.BUILDS)

    def files_of(self, number: int) -> dict[str, bytes]:
        paths = [path for root in (self.originals, self.converted) for path in folder_of(root, number).glob("*")]
        return {f"{path.parents[1].name}/{path.name}": path.read_bytes() for path in paths if path.is_file()}


def try_batch(settings: Settings, root: Path, numbers: Sequence[int]) -> list[Result]:
    if time.time() >= settings.deadline:
        return [Result(number) for number in numbers]
    trial = Trial(settings, root, numbers)
    try:
        trial.judge()
    except batches.OutOfTime:
        # Refusals are known early, and would be overcounted if only they were kept.
        for result in trial.results.values():
            if result.verdict == Verdict.REFUSED:
                result.settle(Verdict.UNFINISHED)
    for result in trial.results.values():
        if result.verdict in (*FAILURES, Verdict.REFUSED):
            result.files = trial.files_of(result.number)
    shutil.rmtree(root)
    return list(trial.results.values())
