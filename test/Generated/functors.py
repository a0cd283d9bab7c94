"""Objects that the host makes for a kernel to read through. The texture may change before the launch."""

import binds
import reads
from program import Program, Section
from textures import Texture

XY = reads.XY
USES = ["temporary", "variable", "constant", "copied", "wrapped", "handed-on", "in-a-loop", "assigned", "on-the-heap"]


def define(program: Program, texture: Texture) -> tuple[str, str]:
    """Returns the class, and the arguments that make an object of it."""
    name, read = program.name("Functor"), reads.read(program, texture, Section.HELPERS)
    head, shifted = f"__device__ {texture.result} operator()({XY}) const", f"{{\n    x += by;\n    return {read};\n  }}"
    shapes = {
        "constructor": (
            f"private:\n  float by;\n\npublic:\n  {name}(float by) : by(by) {{}}\n  {head} {shifted}",
            "(1)",
        ),
        "aggregate": (f"  float by;\n  {head} {shifted}", "{0.5f}"),
        "zeroed": (f"  float by;\n  {head} {shifted}", "{}"),
        "delegating": (
            f"  float by;\n  {name}() : {name}(2) {{}}\n  {name}(float by) : by(by) {{}}\n  {head} {shifted}",
            "{}",
        ),
        "method": (
            f"  __device__ {texture.result} at({XY}) const {{ return {read}; }}\n  {head} {{ return at(y, x); }}",
            "{}",
        ),
    }
    members, arguments = program.choose("functor", (f"  {head} {{ return {read}; }}", "{}"), shapes, 3)
    program.add(Section.HELPERS, f"struct {name} {{\n{members}\n}};")
    return name, arguments


def change(program: Program, texture: Texture) -> str:
    changes = [binds.bind] + [binds.setting] * (not texture.is_surface)
    statement = program.rng.choice(changes)(program, texture)
    return f"{program.outline(statement)};" if program.style("host", ["helper"]) else statement


def launch(program: Program, texture: Texture) -> list[str]:
    """Returns statements for main, or often none."""
    use = program.style("object", USES, 0.8)
    if not use:
        return []
    type_, arguments = define(program, texture)
    kernel, other = program.name("apply"), program.name("Outer")
    program.add(
        Section.HELPERS,
        f"template <class Read> __global__ void {kernel}(Read read, unsigned *out) {{\n"
        "  record(out, read(threadIdx.x * 0.173f - 1.1f, 2.9f - threadIdx.x * 0.121f));\n}",
    )
    stream = program.rng.choice(["", ", 0, run.streams[1]"])

    def start(value: str) -> str:
        return f"{kernel}<<<1, threads{stream}>>>({value}, run.out());"

    first = binds.bind(program, texture)
    between = change(program, texture) if program.style("object", ["changed-meanwhile"], 3) else "++data.calls;"
    value, made = type_ + arguments, f"{type_} reader{arguments};"
    definition, *lines = {
        "temporary": ["", between, start(value)],
        "variable": ["", made, between, start("reader")],
        "constant": ["", f"const {made}", between, start("reader")],
        "copied": ["", made, "auto second = reader;", between, start("second")],
        "wrapped": [
            f"template <class Inner> struct {other} {{\n  Inner inner;\n  {other}(Inner inner) : inner(inner) {{}}\n"
            f"  __device__ {texture.result} operator()({XY}) const {{ return inner(y, x); }}\n}};",
            made,
            f"{other}<{type_}> outer(reader);",
            between,
            start("outer"),
        ],
        "handed-on": [
            f"template <class Read> void {other}(Read read, Run &run, {program.data} &data) {{\n"
            f"  {between}\n  {start('read')}\n}}",
            f"{other}({value}, run, data);",
        ],
        "in-a-loop": ["", made, f"for (int pass = 0; pass < 2; ++pass) {{\n    {start('reader')}\n    {between}\n  }}"],
        "assigned": ["", made, f"{type_} second{arguments};", "second = reader;", between, start("second")],
        "on-the-heap": ["", f"{type_} *reader = new {value};", between, start("*reader"), "delete reader;"],
    }[use]
    program.add(Section.HELPERS, definition)
    return [program.outline("\n  ".join([first, *lines])) + ";"]
