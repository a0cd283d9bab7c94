#!/usr/bin/env python3
"""Writes seeded random programs that use texture references, each in a folder of its own.

Each prints a hash of what every launch read. Built with CUDA 11.8, and converted
and built with a later CUDA, it must print the same; compare.py sees to that.
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

import binds
import declarations
import functors
import kernels
import layouts
from kernels import Kernel
from program import Program, Section, Spelling
from textures import Texture

SUPPORT = Path(__file__).with_name("support.h")


def placed(program: Program, statement: str) -> str:
    """Leaves a statement that names a texture in main, or moves it to a helper."""
    if program.layout.hides_textures or program.style("host", ["helper"], 0.6):
        return f"{program.outline(statement)};"
    return statement


def shift_argument(program: Program, kernel: Kernel) -> str:
    """A kernel argument, which may bind one of the kernel's textures again as it is evaluated."""
    macro, type_ = program.name("prepared"), program.name("Stage")
    if program.style("argument", ["rebinds"], 0.12):
        call = program.outline(binds.bind(program, program.rng.choice(kernel.textures)))
        parameters = f"Run &run, {program.data} &data"
        disguises = {
            "macro": Spelling(macro, f"#define {macro} {call}"),
            "conversion": Spelling(
                f"({type_}{{run, data}} + 0)",
                f"struct {type_} {{\n  Run &run;\n  {program.data} &data;\n  operator int() {{ return {call}; }}\n}};",
            ),
            "virtual": Spelling(
                f"static_cast<Any{type_} &&>({type_}()).prepare(run, data)",
                f"struct Any{type_} {{\n  virtual int prepare({parameters}) {{ return 0; }}\n}};\n"
                f"struct {type_} : Any{type_} {{\n  int prepare({parameters}) override {{ return {call}; }}\n}};",
            ),
            "pointer": Spelling(
                f"{macro}(run, data)", f"static int (*{macro})({parameters}) = {call.partition('(')[0]};"
            ),
        }
        return program.spell("rebinding-argument", call, disguises, 2)
    disguises = {
        "increment": Spelling("data.calls++ % 2"),
        "macro": Spelling(macro, f"#define {macro} (data.calls++ % 2)"),
    }
    return program.spell("argument", "0", disguises, 0.4)


def launch(program: Program, kernel: Kernel) -> list[str]:
    lines = [placed(program, binds.bind(program, each)) for each in kernel.textures if not each.is_bound]
    statement = kernels.launch(program, kernel, shift_argument(program, kernel))
    return [*lines, f"{program.outline(statement)};" if program.style("host", ["launcher"]) else statement]


def second_user(program: Program, texture: Texture) -> str:
    """Another unit binds and reads its own copy, which leaves main's as it was."""
    kernel = kernels.define(program, [texture], Section.SECOND_USER, Section.SECOND_USER)
    bind = f"run.expect({texture.bind().call(texture.spelled)});"
    return program.outline(f"{bind}\n  {kernels.launch(program, kernel, '0')}", Section.SECOND_USER) + ";"


def actions(program: Program, textures: list[Texture], defined: list[Kernel]) -> list[str]:
    rng, lines = program.rng, []
    for _ in range(rng.randrange(5, 14)):
        texture, action = rng.choice(textures), rng.random()
        if action < 0.25:
            lines.append(placed(program, binds.bind(program, texture)))
        elif action < 0.55 and not texture.is_surface:
            lines.append(placed(program, binds.setting(program, texture)))
        elif action < 0.6 and not texture.is_surface:
            lines.append(placed(program, binds.unbind(program, texture)))
        elif action < 0.68:
            lines.append(f"stall<<<1, 1, 0, run.streams[{rng.randrange(3)}]>>>();")
        else:
            lines += launch(program, rng.choice(defined))
    if program.layout.has_copies:
        lines.insert(rng.randrange(len(lines)), second_user(program, rng.choice(textures)))
    for kernel in defined:
        lines += launch(program, kernel)
    return lines + functors.launch(program, rng.choice(textures))


def compose(program: Program) -> dict[str, str]:
    rng, layout = program.rng, layouts.choose(program)
    textures = [Texture(rng, program.name("tex")) for _ in range(rng.choice([1, 1, 2, 2, 3]))]
    lines = [f"Run run({program.number});", f"{program.data} data = {{}};"]
    for texture in textures:
        declarations.declare(program, texture)
        for _ in range(2):
            field = program.name("input")
            program.fields.append(f"{texture.resource_type()}{field};")
            texture.resources.append(f"data.{field}")
            lines.append(f"data.{field} = {texture.resource()};")
    defined = [
        kernels.define(program, rng.sample(textures, rng.randint(1, len(textures))), Section.DEVICE, Section.KERNELS)
        for _ in range(rng.choice([1, 1, 2]))
    ]
    lines += ["cudaDeviceSynchronize();", *actions(program, textures, defined), "run.note(data.calls);", "return 0;"]
    program.add(Section.MAIN, "\n  ".join(["int main() {", *lines]) + "\n}")
    return layouts.files(program, layout)


def write(root: Path, seed: int, number: int, patterns: Sequence[str]) -> Program:
    program, folder = Program(seed, number, patterns), folder_of(root, number)
    folder.mkdir(parents=True)
    for name, text in compose(program).items():
        (folder / name).write_bytes(text.encode())
    shutil.copy(SUPPORT, folder)
    (folder / "builds").write_text(" ".join(["default:", *program.flags]) + "\n")
    return program


def folder_of(root: Path, number: int) -> Path:
    return root / f"program{number}"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--first", type=int, default=0, help="the number of the first program")
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument(
        "--disguises", nargs="*", default=["*"], metavar="PATTERN", help="such as 'launch/*' (default: all)"
    )


def numbers_of(options: argparse.Namespace) -> range:
    return range(options.first, options.first + options.programs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    add_options(parser)
    options = parser.parse_args()
    for number in numbers_of(options):
        write(options.folder, options.seed, number, options.disguises)


if __name__ == "__main__":
    main()
