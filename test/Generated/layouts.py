"""Disguises for a program as a whole: the split into files, and the project's own macros and pragmas."""

from declarations import owner_macro
from program import Layout, Program, Section

LAYOUTS = {
    "": Layout(),
    "header": Layout(),
    "computed-include": Layout(),
    "header-in-namespace": Layout(is_in_namespace=True),
    "header-twice": Layout(is_in_namespace=True),
    "module": Layout(hides_textures=True, shares_kernels=True),
    "implementation-header": Layout(hides_textures=True, shares_kernels=True),
    "copy-in-each-unit": Layout(has_copies=True),
}
# Without -rdc, each unit that declares an `extern` reference has one of its own.
WHOLE_PROGRAM_LAYOUTS = {
    "extern-in-each-unit": Layout(has_externs=True, has_copies=True),
    "extern-and-owner": Layout(has_externs=True, has_copies=True),
}
RELOCATABLE_LAYOUTS = {
    "linked-textures": Layout(has_externs=True, shares_kernels=True),
    "linked-kernels": Layout(has_externs=True, shares_kernels=True),
    "linked-reads": Layout(has_externs=True, shares_kernels=True, shares_reads=True),
}

# None of these names is used by generated code, but an included header or an edit may well use it.
PROJECT_SETTINGS = {
    "sizes": "#define N 256\n#define M 16\n#define DIM 3\n#define blockSize 128",
    "lower-case-sizes": "#define width 640\n#define height 480\n#define depth 8\n#define pitch 2560",
    "types": "#define real float\n#define T double\n#define byte unsigned char\n#define Handle int",
    "statuses": "#define OK 0\n#define Success 0\n#define None 0L\n#define Status int\n#define ERROR (-1)",
    "min-max": "#define min(a, b) ((a) < (b) ? (a) : (b))\n#define max(a, b) ((a) > (b) ? (a) : (b))",
    "checks": "#define check(ok) if (!(ok)) abort()\n#define fail(why) puts(why)\n#define error(why) puts(why)",
    "utilities": "#define swap(a, b) { int c = a; a = b; b = c; }\n#define align(n) (((n) + 15) & ~15)",
    "accessors": "#define get(i) cells[i]\n#define set(i, v) cells[i] = v\n#define index(i, j) ((i) * 8 + (j))",
    "allocator": "#define malloc(bytes) poolAllocate(bytes, __FILE__)\n#define free(block) poolRelease(block)",
    "pack-1": "#pragma pack(1)",
    "pack-4": "#pragma pack(4)",
    "diagnostics": '#pragma GCC diagnostic ignored "-Wdeprecated-declarations"',
}


def choose(program: Program) -> str:
    layouts = LAYOUTS | (RELOCATABLE_LAYOUTS if program.is_relocatable else WHOLE_PROGRAM_LAYOUTS)
    name = program.style("files", [name for name in layouts if name], 2.5)
    program.layout = layouts[name]
    for _ in range(3):
        program.add(Section.SETTINGS, program.choose("project", "", PROJECT_SETTINGS, 0.7))
    return name


def cuda_files(program: Program, layout: str) -> dict[str, list[str]]:
    sections, macro = program.sections, program.name("KERNELS")
    declared, defined = sections[Section.DECLARATIONS], sections[Section.DEFINITIONS]
    device, kernels, prototypes = sections[Section.DEVICE], sections[Section.KERNELS], sections[Section.PROTOTYPES]
    helpers, main, second = sections[Section.HELPERS], sections[Section.MAIN], sections[Section.SECOND_USER]
    top = ['#include "project.h"'] + ['#include "wrappers.cuh"'] * bool(sections[Section.WRAPPERS])
    include, owner = '#include "kernels.cuh"', [f"#define {owner_macro(program)}", *top]
    gpu, shared = declared + device + kernels, [*top, include]

    if not layout:
        return {"main.cu": top + gpu + helpers + main}
    space = macro.lower()
    in_namespace = f"namespace {space} {{\n{include}\n}}\nusing namespace {space};"
    includes = {
        "header": include,
        "computed-include": f'#define {macro} "kernels.cuh"\n#include {macro}',
        "header-in-namespace": in_namespace,
        "header-twice": f"namespace {space}_spare {{\n{include}\n}}\n{in_namespace}",
    }
    if layout in includes:
        return {"kernels.cuh": gpu, "main.cu": [*top, includes[layout], *helpers, *main]}

    header = declared + prototypes
    if layout == "implementation-header":
        header = [*prototypes, f"#ifdef {macro}", *gpu, *helpers, "#endif"]
    elif layout == "module":
        header = prototypes
    linked, user = [*owner, include, *defined], device + kernels + helpers
    splits: dict[str, tuple[list[str], list[str]]] = {
        "module": ([], shared + gpu + helpers),
        "implementation-header": ([], [f"#define {macro}", *shared]),
        "copy-in-each-unit": (user, shared + second),
        "extern-in-each-unit": (user, shared + second),
        "extern-and-owner": (user, owner + defined + second),
        "linked-textures": (device + kernels, linked + helpers),
        "linked-kernels": (helpers, linked + device + kernels),
        "linked-reads": (kernels, linked + device + helpers),
    }
    in_main, other = splits[layout]
    third = {"textures.cu": owner + defined} if layout == "extern-in-each-unit" else {}
    return {"kernels.cuh": header, "main.cu": shared + in_main + main, "other.cu": other, **third}


def files(program: Program, layout: str) -> dict[str, str]:
    sections = program.sections
    data = "\n  ".join([f"struct {program.data} {{", *program.fields]) + "\n};"
    parts = cuda_files(program, layout)
    parts["project.h"] = ['#include "support.h"', *sections[Section.SETTINGS], data, *sections[Section.COMMON]]
    if sections[Section.WRAPPERS]:
        parts["wrappers.cuh"] = sections[Section.WRAPPERS]
    if sections[Section.PLAIN]:
        parts["plain.cpp"] = ['#include "project.h"', *sections[Section.PLAIN]]
    for name in ["project.h", "wrappers.cuh", "kernels.cuh"]:
        if name not in parts or (name, layout) == ("kernels.cuh", "header-twice"):
            continue
        guard, lines = program.name("INCLUDED"), parts[name]
        guarded = [f"#ifndef {guard}\n#define {guard}", *lines, "#endif"]
        # GCC takes two files of the same text for one, so each must say whose it is.
        parts[name] = program.rng.choice([[f"// Program {program.number}\n#pragma once", *lines], guarded])
    newline = program.rng.choice(["\n", "\n", "\r\n"])
    return {name: "\n".join([*lines, ""]).replace("\n", newline) for name, lines in parts.items()}
