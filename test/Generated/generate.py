#!/usr/bin/env python3
"""Writes seeded random programs that use texture references, as cases for cases.py.

Each prints a hash of what every launch read. Built with CUDA 11.8, and converted
and built with a later CUDA, it must print the same. Programs are put together in
batches, because starting nvcc and a GPU context takes longer than they do.
"""

import argparse
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

NARROW = ["char", "unsigned char", "short", "unsigned short", "char2", "uchar2", "uchar4", "short2", "ushort4", "char1"]
WIDE = ["int", "unsigned int", "int2", "uint4", "float", "float", "float1", "float2", "float4"]
ADDRESS_MODES = [f"cudaAddressMode{mode}" for mode in ("Wrap", "Clamp", "Mirror", "Border")]
FILTERS = ["cudaFilterModePoint", "cudaFilterModeLinear"]


@dataclass(frozen=True)
class Shape:
    kind: str
    fetch: str
    arguments: str
    array: str = ""  # Extent and flags.


SHAPES = {
    "linear": Shape("1", "tex1Dfetch", "int(x * 40)"),
    "pitched": Shape("2", "tex2D", "x, y"),
    "line": Shape("cudaTextureType1D", "tex1D", "x", "9, 0, 0, 0"),
    "plane": Shape("2", "tex2D", "x, y", "7, 5, 0, 0"),
    "gather": Shape("cudaTextureType2D", "tex2Dgather", "x, y", "7, 5, 0, cudaArrayTextureGather"),
    "volume": Shape("3", "tex3D", "x, y, x - y", "5, 4, 3, 0"),
    "lines": Shape("cudaTextureType1DLayered", "tex1DLayered", "x, threadIdx.x % 4", "6, 0, 3, cudaArrayLayered"),
    "planes": Shape("cudaTextureType2DLayered", "tex2DLayered", "x, y, threadIdx.x % 4", "6, 5, 3, cudaArrayLayered"),
    "cube": Shape("cudaTextureTypeCubemap", "texCubemap", "x - 2, y - 1, 0.7f", "4, 4, 6, cudaArrayCubemap"),
    "levels": Shape("2", "tex2DLod", "x, y, x / 2"),
    "slopes": Shape("2", "tex2DGrad", "x, y, make_float2(x / 9, 0), make_float2(0, y / 9)"),
    "surface": Shape("2", "surf2Dread", "", "7, 5, 0, cudaArraySurfaceLoadStore"),
}


class Texture:
    def __init__(self, rng: random.Random, name: str) -> None:
        self.rng, self.name, self.spelled = rng, name, name
        self.shape_name = rng.choice([*SHAPES, "linear", "linear", "plane", "pitched"])
        self.shape = SHAPES[self.shape_name]
        self.is_surface = self.shape_name == "surface"
        self.has_levels = self.shape_name in ("levels", "slopes")
        self.texel = rng.choice(rng.choice([NARROW, WIDE]))
        self.normalized = self.texel in NARROW and not self.is_surface and rng.random() < 0.6
        self.can_filter = self.normalized or self.texel.startswith("float")
        self.result = self.result_type()
        mode = "cudaReadModeNormalizedFloat" if self.normalized else "cudaReadModeElementType"
        self.type = "surface<void, 2>" if self.is_surface else f"texture<{self.texel}, {self.shape.kind}, {mode}>"
        self.is_bound = False

    def result_type(self) -> str:
        stem = self.texel.replace("unsigned ", "u").rstrip("124")
        if self.shape_name == "gather":
            return "float4" if self.normalized else f"{stem}4"
        return f"float{self.texel[-1].strip('rt')}" if self.normalized else self.texel

    def fetch(self, operand: str) -> str:
        if self.is_surface:
            place = f"int(x + 2) * int(sizeof({self.texel})), int(y + 2)"
            return f"surf2Dread<{self.texel}>({operand}, {place}, cudaBoundaryModeClamp)"
        return f"{self.shape.fetch}({operand}, {self.shape.arguments})"

    def declaration(self) -> str:
        rng, name = self.rng, self.name
        arguments = ""
        if not self.is_surface and rng.random() < 0.25:
            arguments = f"({rng.randrange(2)}, {FILTERS[self.can_filter]}, {rng.choice(ADDRESS_MODES)})"
        style = rng.choice(["plain"] * 4 + ["static", "typedef", "macro", "namespace", "branches", "member"])
        if style == "typedef":
            return f"typedef {self.type} {name}_t;\n{name}_t {name}{arguments};"
        if style == "macro":
            return f"#define DECLARE_{name}(id) {self.type} id{arguments}\nDECLARE_{name}({name});"
        if style == "namespace":
            self.spelled = f"{name}_space::{name}"
            return f"namespace {name}_space {{\n{self.type} {name}{arguments};\n}}"
        if style == "branches":
            return f"#ifdef OTHER_BUILD\nstatic {self.type} {name};\n#else\n{self.type} {name}{arguments};\n#endif"
        if style == "member":
            # nvcc only accepts such a member if its type is dependent.
            argument = "void" if self.is_surface else self.texel
            self.spelled = f"{name}_holder<{argument}>::{name}"
            member = self.type.replace(f"<{argument},", "<T,")
            holder = f"template <class T> struct {name}_holder {{\n  static {member} {name};\n}};"
            return f"{holder}\ntemplate <class T> {member} {name}_holder<T>::{name};"
        return f"{'static ' if style == 'static' else ''}{self.type} {name}{arguments}; // {self.shape_name}"

    def access_path(self, tag: str) -> tuple[list[str], str]:
        """Definitions, and an expression in x and y that reads the texture through them."""
        rng, definitions = self.rng, []
        expression = self.fetch(self.spelled)
        if rng.random() < 0.2:
            signature = f"__device__ {self.result} by_{tag}({self.type} t, float x, float y)"
            definitions.append(f"{signature} {{ return {self.fetch('t')}; }}")
            expression = f"by_{tag}({self.spelled}, x, y)"
        for depth in range(rng.choice([0, 1, 1, 2, 3])):
            name, head = f"step{depth}_{tag}", f"__device__ {self.result}"
            body = f"{{ return {expression}; }}"
            definition, expression = rng.choice(
                [
                    (f"{head} {name}(float x, float y) {body}", f"{name}(x, y)"),
                    (
                        f"{head} {name}(float, float);\n__noinline__ {head} {name}(float x,\n    float y) {body}",
                        f"{name}(y, x)",
                    ),
                    (f"template <int N> {head} {name}(float x, float y) {body}", f"{name}<3>(x, y)"),
                    (f"{head} {name}(float x, float y = 0.4f) {body}", f"{name}(x)"),
                    (
                        f"{head} {name}(int, int) {{ return {{}}; }}\n{head} {name}(float x, float y) {body}",
                        f"{name}(x, y)",
                    ),
                    (f"#define {name.upper()}(x, y) {expression}", f"{name.upper()}(x, y)"),
                    (
                        f"struct {name} {{\n  float y;\n  {head} at_{tag}{depth}(float x) const {body}\n}};",
                        f"{name}{{y}}.at_{tag}{depth}(x)",
                    ),
                    (
                        f"#if __CUDA_ARCH__ >= 500\n{head} {name}(float x, float y) {body}\n"
                        f"#else\n{head} {name}(float y, float x) {body}\n#endif",
                        f"{name}(x, y)",
                    ),
                    (f"struct {name} {{\n  {head} operator()(float x, float y) const {body}\n}};", f"{name}()(x, y)"),
                ]
            )
            definitions.append(definition)
        return definitions, expression

    def resource(self) -> str:
        seed = self.rng.randrange(1 << 30)
        if self.has_levels:
            return f"run.pyramid<{self.texel}>({seed})"
        if self.shape.array:
            return f"run.array<{self.texel}>({self.shape.array}, {seed})"
        count = self.rng.randrange(40, 128) if self.shape_name == "linear" else 512
        return f"run.memory<{self.texel}>({count}, {seed})"

    def bind(self, resource: str, wrapper: str) -> str:
        rng, name = self.rng, self.spelled
        self.is_bound = True
        if self.is_surface:
            return f"cudaBindSurfaceToArray({name}, {resource})"
        if self.has_levels:
            return f"cudaBindTextureToMipmappedArray({name}, {resource})"
        if self.shape.array:
            return rng.choice([f"cudaBindTextureToArray({name}, {resource})", f"{wrapper}({name}, {resource})"])
        start = f"{resource} + {rng.choice([0, 0, 1, 7])}"
        operand, format_ = rng.choice([(name, ""), (f"&{name}", f", &{name}.channelDesc")])
        if self.shape_name == "pitched":
            extent = f"{rng.randrange(1, 12)}, {rng.randrange(1, 8)}, 32 * sizeof({self.texel})"
            return f"cudaBindTexture2D(&offset, {operand}, {start}{format_}, {extent})"
        # With size 0, one-byte texels have no bound at all, and reads fault through a reference too.
        count = max(rng.randrange(30), int(self.texel in ("char", "unsigned char", "char1")))
        size = rng.choice(["", f", {count} * sizeof({self.texel})", ", 1 << 14"])
        return f"cudaBindTexture(&offset, {operand}, {start}{format_}{size})"

    def setting(self) -> str:
        rng = self.rng
        choices = [f"normalized = {rng.randrange(2)}"]
        choices += [f"addressMode[{axis}] = {rng.choice(ADDRESS_MODES)}" for axis in range(3)]
        choices += ["normalized = true", f"addressMode[{rng.randrange(3)}] = cudaAddressModeBorder"]
        if self.can_filter:
            choices += [f"filterMode = {rng.choice(FILTERS)}"] * 2
        if self.normalized and self.texel.startswith(("unsigned char", "uchar")):
            choices.append(f"sRGB = {rng.randrange(2)}")
        if self.has_levels:
            choices += [f"maxMipmapLevelClamp = {rng.randrange(4)}"] * 3
            choices += ["mipmapLevelBias = 0.5f", "minMipmapLevelClamp = 0.25f"]
            choices += [f"maxAnisotropy = {rng.choice([1, 4])}"]
            choices += [f"mipmapFilterMode = {FILTERS[self.can_filter]}"] * 2
        return f"{self.spelled}.{rng.choice(choices)};"


def kernel(rng: random.Random, name: str, textures: list[Texture]) -> tuple[str, str]:
    """Its text, and how a launch names it."""
    lines, reads = [], []
    for index, texture in enumerate(textures):
        definitions, expression = texture.access_path(f"{name}_{index}")
        lines += definitions
        read = f"  record(out, {expression});"
        reads.append(rng.choice([read, read, f"#ifndef OTHER_BUILD\n{read}\n#else\n  {read.strip()}\n{read}\n#endif"]))
    is_template = rng.random() < 0.3
    lines.append(f"{'template <int N> ' * is_template}__global__ void {name}(unsigned *out) {{")
    lines.append("  const float x = threadIdx.x * 0.173f - 1.1f, y = 2.9f - threadIdx.x * 0.121f;\n  (void)x, (void)y;")
    return "\n".join([*lines, *reads, "}"]), f"{name}<2>" if is_template else name


def actions(rng: random.Random, number: int, textures: list[Texture], kernels: dict[str, list[Texture]]) -> list[str]:
    resources = {texture: [f"{texture.name}_{i}" for i in range(2)] for texture in textures}
    lines = [f"const auto {name} = {texture.resource()};" for texture, names in resources.items() for name in names]
    lines += [f"(void){name};" for names in resources.values() for name in names]
    lines += ["size_t offset = 0;", "(void)offset;", "cudaDeviceSynchronize();"]

    def bind(texture: Texture) -> str:
        return f"run.check({texture.bind(rng.choice(resources[texture]), f'bindAny{number}')});"

    for step in range(rng.randrange(10, 28), 0, -1):
        texture, action = rng.choice(textures), rng.random() if step > 1 else 1
        stream = f"run.streams[{rng.randrange(3)}]"
        if action < 0.25:
            lines.append(bind(texture))
        elif action < 0.55 and not texture.is_surface:
            lines.append(texture.setting())
        elif action < 0.6 and not texture.is_surface:
            # Reading a reference after this can fault, so the next launch binds it again.
            texture.is_bound = False
            lines.append(f"cudaUnbindTexture({texture.spelled});")
        elif action < 0.68:
            lines.append(f"stall<<<1, 1, 0, {stream}>>>();")
        else:
            name, used = rng.choice(list(kernels.items()))
            lines += [bind(each) for each in used if not each.is_bound]
            if rng.random() < 0.03:
                name = f"(*static_cast<void (*)(unsigned *)>({name}))"
            lines.append(f"{name}<<<1, threads{rng.choice(['', f', 0, {stream}'])}>>>(run.out());")
    return lines


def write_program(folder: Path, seed: int, number: int) -> None:
    rng = random.Random(f"{seed}/{number}")
    textures = [Texture(rng, f"t{number}{letter}") for letter in "abc"[: rng.randrange(1, 4)]]
    device = [texture.declaration() for texture in textures]
    kernels = {}
    for letter in "ab"[: rng.randrange(1, 3)]:
        used = rng.sample(textures, rng.randrange(1, len(textures) + 1))
        text, launched = kernel(rng, f"k{number}{letter}", used)
        device.append(text)
        kernels[launched] = used

    # The wrapper is plain C++, in another translation unit.
    wrapper = f"cudaError_t bindAny{number}(const textureReference &any, cudaArray_t array)"
    body = " {\n  return cudaBindTextureToArray(&any, array, &any.channelDesc);\n}\n"
    (folder / f"wrapper{number}.inc").write_text(wrapper + body)
    if rng.random() < 0.5:
        (folder / f"kernels{number}.cuh").write_text("\n".join(["#pragma once", *device, ""]))
        device = [f'#include "kernels{number}.cuh"']
    steps = "\n  ".join(actions(rng, number, textures, kernels))
    lines = [f"{wrapper};", *device, f"void program{number}() {{\n  Run run({number});\n  {steps}\n}}\n"]
    (folder / f"program{number}.cu").write_text("\n".join(lines), newline=rng.choice(["\n", "\n", "\r\n"]))


def write_batch(folder: Path, seed: int, numbers: range) -> None:
    (folder / "parts").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("support.h"), folder)
    for number in numbers:
        write_program(folder / "parts", seed, number)
    main = ['#include "support.h"', *(f'#include "parts/program{number}.cu"' for number in numbers)]
    main += ["int main() {", *(f"  program{number}();" for number in numbers), "}\n"]
    (folder / "main.cu").write_text("\n".join(main))
    wrappers = ["#include <cuda_runtime.h>", *(f'#include "parts/wrapper{number}.inc"' for number in numbers), ""]
    (folder / "wrappers.cpp").write_text("\n".join(wrappers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--programs", type=int, default=1000)
    parser.add_argument("--batch", type=int, default=50)
    options = parser.parse_args()
    for first in range(0, options.programs, options.batch):
        numbers = range(first, min(first + options.batch, options.programs))
        write_batch(options.folder / f"batch{first:05}", options.seed, numbers)


if __name__ == "__main__":
    main()
