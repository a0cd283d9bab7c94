"""A program under construction: its seeded choices, and the text of its sections.

Disguises add text to sections, and layouts.py then deals the sections out to files.
"""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import TypeVar

Choice = TypeVar("Choice")


class Section(Enum):
    SETTINGS = auto()  # The project's own macros and pragmas, ahead of everything.
    COMMON = auto()  # Macros, types and prototypes that plain C++ can see.
    WRAPPERS = auto()  # Templates and inline functions that name no texture.
    DECLARATIONS = auto()  # Of textures.
    DEFINITIONS = auto()  # Of textures that were declared `extern`.
    PROTOTYPES = auto()  # Of kernels and device functions that another unit uses.
    DEVICE = auto()  # The functions between a kernel and a fetch.
    KERNELS = auto()
    HELPERS = auto()  # Host functions that name textures and kernels.
    SECOND_USER = auto()  # Binds and reads another unit's own copy of a texture.
    PLAIN = auto()  # Functions for a .cpp file.
    MAIN = auto()


@dataclass(frozen=True)
class Spelling:
    """One way to write something: the text at the place of use, and the definition that it needs."""

    use: str
    definition: str = ""
    section: Section = Section.COMMON
    prototype: str = ""


@dataclass(frozen=True)
class Layout:
    """What the split into files demands of the code."""

    has_externs: bool = False
    has_copies: bool = False  # Two units include the declarations, and each gets textures of its own.
    hides_textures: bool = False  # Only helpers may name them.
    shares_kernels: bool = False  # They are launched through a prototype.
    shares_reads: bool = False  # Kernels call device functions of another unit.
    is_in_namespace: bool = False


def flags_of(number: int) -> tuple[str, ...]:
    """For nvcc; the tool is not told. Neighbours have the same, so that a short run needs few builds."""
    block = number // 20 % 10
    return ("-rdc=true",) * (block in (1, 5, 8)) + ("-DOTHER_BUILD",) * (block in (3, 8))


class Program:
    def __init__(self, seed: int, number: int, patterns: Sequence[str]) -> None:
        self.number, self.patterns = number, patterns
        self.rng = random.Random(f"{seed}/{number}")
        # These kinds draw apart from the others, so that the seeds which tests name keep what they are named for.
        self.own_rngs = {"launch-by-address": random.Random(f"{seed}/{number}/address")}
        self.flags = flags_of(number)
        self.is_relocatable = "-rdc=true" in self.flags
        # Light programs show a fault by itself, and heavy ones show how disguises combine.
        self.rate = self.rng.choice([0.1, 0.2, 0.35, 0.6])
        self.layout = Layout()
        self.sections: defaultdict[Section, list[str]] = defaultdict(list)
        self.disguises: set[str] = set()
        self.data = f"Data{number}"
        self.fields = ["size_t offset;", "int calls;"]
        self.names = 0

    def name(self, stem: str) -> str:
        """Differs from every name of every program, so that many can share a unit."""
        self.names += 1
        return f"{stem}{self.number}_{self.names}"

    def add(self, section: Section, text: str) -> None:
        if text and text not in self.sections[section]:
            self.sections[section].append(text)

    def style(self, kind: str, names: Sequence[str], weight: float = 1) -> str:
        """One of the names, or often the empty string for no disguise. `weight` scales the chance of one."""
        allowed = [name for name in names if any(fnmatchcase(f"{kind}/{name}", each) for each in self.patterns)]
        rng = self.own_rngs.get(kind, self.rng)
        if not allowed or rng.random() >= self.rate * weight:
            return ""
        name = rng.choice(allowed)
        self.disguises.add(f"{kind}/{name}")
        return name

    def choose(self, kind: str, plain: Choice, disguises: Mapping[str, Choice], weight: float = 1) -> Choice:
        return disguises.get(self.style(kind, list(disguises), weight), plain)

    def spell(self, kind: str, plain: str, disguises: Mapping[str, Spelling], weight: float = 1) -> str:
        chosen = self.choose(kind, Spelling(plain), disguises, weight)
        self.add(Section.COMMON, chosen.prototype)
        self.add(chosen.section, chosen.definition)
        return chosen.use

    def outline(self, statement: str, section: Section = Section.HELPERS) -> str:
        """Moves a statement into a function, and returns a call whose value is 1."""
        name = self.name("stage")
        signature = f"int {name}(Run &run, {self.data} &data)"
        self.add(Section.COMMON, f"{signature};")
        self.add(section, f"{signature} {{\n  {statement}\n  return 1;\n}}")
        return f"{name}(run, data)"
