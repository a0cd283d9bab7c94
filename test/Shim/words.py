#!/usr/bin/env python3
"""Keeps the list of words that a header of the shim protects from a project's macros.

words.py update HEADER...    rewrites the lists; run it after each change to the shim
words.py macros HEADER...    prints a #define for every identifier that a project may define, in any header
"""

import re
import sys
import textwrap
from pathlib import Path

LIST = re.compile(r"(/\* A generated list: skip to its #endif\. \*/\n).*?(?=#endif\n)", re.S)
# Keywords that projects are known to redefine are protected too, and so are the types that go with `float`.
REDEFINED_KEYWORDS = set("bool const constexpr false float inline int long nullptr private static true".split())
REDEFINED_KEYWORDS |= {"float1", "float2", "float4"}
KEYWORDS = REDEFINED_KEYWORDS | set(
    """auto char class const_cast continue decltype default defined do else enum explicit extern for if namespace
    operator reinterpret_cast return short signed sizeof static_assert static_cast struct template this typedef
    typename unsigned using void volatile while""".split()
)
# Names that belong to the shim, the compiler, the system or CUDA. Functions that projects wrap are not among them.
NOT_THE_PROJECTS = re.compile(
    r"TEXSHIM_.*|texshim.*|_.*|size_t|offsetof|pthread_mutex_t|dll(im|ex)port|push_macro|pop_macro|nv_diag_suppress"
    r"|HINSTANCE__|LoadLibraryA|GetProcAddress|GetModuleHandleExA|\w+SRWLockExclusive"
    r"|cu[A-Z].*|CU.*|cuda.*|(u?(char|short|int)|float)[1-4]"
)


def identifiers(text: str) -> set[str]:
    text = re.sub(r'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"', " ", text)
    text = re.sub(r"^\s*#\s*(include.*|error.*|pragma pack|\w+)", " ", text, flags=re.M)
    return set(re.findall(r"\b[A-Za-z_]\w*", text)) - KEYWORDS


def without_macro_parameters(text: str) -> str:
    """A macro's own parameters are replaced before any other macro could match them."""

    def strip(definition: re.Match[str]) -> str:
        names = "|".join(re.findall(r"\w+", definition[1])) or "__VA_ARGS__"
        return re.sub(rf"\b({names})\b", "", definition[0])

    return re.sub(r"^#define \w+\(([^)]*)\)(?:.*\\\n)*.*", strip, text, flags=re.M)


def words_of(header: Path) -> list[str]:
    text = without_macro_parameters(LIST.sub("\n", header.read_text()))
    called = set(re.findall(r"::(cuda\w+)\(", text))
    own = {word for word in identifiers(text) if not NOT_THE_PROJECTS.fullmatch(word)}
    return sorted(own | called | REDEFINED_KEYWORDS)


def update(header: Path) -> None:
    """driver.h reads texshim.h first, and so lists only the words that it adds."""
    words, macro = words_of(header), "TEXSHIM_WORDS"
    if header.name == "driver.h":
        words, macro = sorted(set(words) - set(words_of(header.with_name("texshim.h")))), "TEXSHIM_DRIVER_WORDS"
    calls = textwrap.wrap(" ".join(f"F({word})" for word in words), 116)
    lines = ["// clang-format off", " \\\n  ".join([f"#define {macro}(F)", *calls]), "// clang-format on"]
    lines += [f"{macro}(TEXSHIM_SAVE)", *(f"#undef {word}" for word in words), ""]
    header.write_text(LIST.sub(lambda old: old[1] + "\n".join(lines), header.read_text()))


def main() -> None:
    verb, *paths = sys.argv[1:]
    headers = [Path(path) for path in paths]
    if verb == "update":
        for header in headers:
            update(header)
        return
    for word in sorted(set().union(*(identifiers(header.read_text()) for header in headers))):
        if not NOT_THE_PROJECTS.fullmatch(word):
            print(f"#define {word} 1 +")


if __name__ == "__main__":
    main()
