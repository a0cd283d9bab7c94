#!/usr/bin/env python3
"""Converts generated programs one by one, and compares what they print with what they did under CUDA 11.8.

Exits 1 if any is wrong, does not build or is not finished, or if too many are refused.
"""

import argparse
import math
import os
import shlex
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

import generate
from program import flags_of
from trial import FAILURES, PASSES, Result, Settings, Verdict, try_batch

REASONS_SHOWN = 10
KEPT_OF_EACH_REASON = 3


def group(numbers: range, size: int) -> list[list[int]]:
    """A batch's programs have the same flags."""
    by_flags = defaultdict(list)
    for number in numbers:
        by_flags[flags_of(number)].append(number)
    return sorted(alike[start : start + size] for alike in by_flags.values() for start in range(0, len(alike), size))


def by_reason(results: list[Result], verdict: Verdict) -> list[list[Result]]:
    """The commonest reason comes first, and within it the smallest program."""
    groups = defaultdict(list)
    for result in sorted(results, key=lambda each: sum(map(len, each.files.values()))):
        if result.verdict == verdict:
            groups[result.reason].append(result)
    return sorted(groups.values(), key=len, reverse=True)


def suspects(alike: list[Result], uses: Counter[str]) -> str:
    """The disguises that most of these programs have, and few others."""
    counts = Counter(name for result in alike for name in sorted(result.disguises))
    likeliest = sorted(counts, key=lambda name: counts[name] ** 2 / uses[name], reverse=True)[:3]
    return ", ".join(f"{name} {counts[name]}/{uses[name]}" for name in likeliest)


def report(results: list[Result], refused: float) -> None:
    counts = Counter(result.verdict for result in results)
    uses = Counter(name for result in results if result.verdict != Verdict.UNFINISHED for name in result.disguises)
    for verdict in (*FAILURES, Verdict.REFUSED):
        for alike in by_reason(results, verdict)[:REASONS_SHOWN]:
            print(f"{verdict.name.lower()} x{len(alike)}, as program {alike[0].number}: {alike[0].reason}")
            print(f"    {suspects(alike, uses)}")
    for verdict in Verdict:
        print(f"{counts[verdict]:6} {verdict.value}")
    passed = [result for result in results if result.verdict in PASSES]
    parameters, textures = sum(each.parameters for each in passed), sum(each.textures for each in passed)
    print(f"Refused: {refused:.2f}% of those finished. Disguises used: {len(uses)}.")
    print(f"Parameter form: {parameters} of {textures} textures ({parameters / max(textures, 1):.1%}).")


def keep(results: list[Result], out: Path) -> None:
    for verdict in (*FAILURES, Verdict.REFUSED):
        for alike in by_reason(results, verdict):
            # Wrong results have many causes and few reasons.
            for result in alike[: KEPT_OF_EACH_REASON * (10 if verdict == Verdict.WRONG else 1)]:
                folder = generate.folder_of(out / verdict.name.lower(), result.number)
                log = "\n".join([*sorted(result.disguises), "", result.log])
                for name, text in {**result.files, "log.txt": log.encode()}.items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(text)


def parse_options(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    generate.add_options(parser)
    parser.add_argument("--texmigrate", default="texmigrate")
    parser.add_argument("--strategy", default="auto")
    parser.add_argument("--runtime", default="shim")
    parser.add_argument("--nvcc", type=shlex.split, default=["nvcc", "-arch=native"], help="with any flags")
    parser.add_argument("--nvcc11", type=shlex.split, default=[], help="CUDA 11.8's, with any flags")
    parser.add_argument("--build-only", action="store_true", help="needs no GPU, and CUDA 11.8 only if it is given")
    parser.add_argument("--recheck", action="store_true", help="require that `check` and a second run find nothing")
    # With -rdc, CUDA 11.8 links at most 256 references, which is about 130 programs.
    parser.add_argument("--batch", type=int, default=100, help="programs that are built as one")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop then, and count what was finished")
    parser.add_argument("--most-refused", type=float, default=5, metavar="PERCENT")
    parser.add_argument("--out", type=Path, help="keep the smallest failing and refused programs there")
    options = parser.parse_args()
    if not options.build_only and not options.nvcc11:
        parser.error("give --nvcc11, or --build-only")
    return options


def settings_of(options: argparse.Namespace) -> Settings:
    return Settings(
        seed=options.seed,
        disguises=options.disguises,
        texmigrate=os.path.abspath(shutil.which(options.texmigrate) or options.texmigrate),
        strategy=options.strategy,
        runtime=options.runtime,
        nvcc=options.nvcc,
        nvcc11=options.nvcc11,
        runs=not options.build_only,
        rechecks=options.recheck,
        deadline=time.time() + options.seconds,
    )


def main() -> int:
    options, start = parse_options(__doc__), time.time()
    settings = settings_of(options)
    groups = group(generate.numbers_of(options), options.batch)
    results: list[Result] = []
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(options.jobs) as pool:
        trials = [pool.submit(try_batch, settings, Path(scratch, str(numbers[0])), numbers) for numbers in groups]
        for done, trial in enumerate(as_completed(trials), 1):
            results += trial.result()
            if done % options.jobs == 0 and time.time() < settings.deadline:
                print(f"{len(results)} programs after {time.time() - start:.0f} s", file=sys.stderr, flush=True)

    results.sort(key=lambda result: result.number)
    counts = Counter(result.verdict for result in results)
    refused = 100 * counts[Verdict.REFUSED] / max(len(results) - counts[Verdict.UNFINISHED], 1)
    report(results, refused)
    if options.out:
        keep(results, options.out)
    return int(any(counts[verdict] for verdict in (*FAILURES, Verdict.UNFINISHED)) or refused > options.most_refused)


if __name__ == "__main__":
    sys.exit(main())
