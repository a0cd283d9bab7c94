"""Legacy code that grows in one direction."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


def texture(name: str, depth: int = 0) -> str:
    """With its kernel and its host, and `depth` functions between the kernel and the fetch."""
    values = [f"tex1Dfetch({name}, 0)", *(f"{name}_{n}()" for n in range(depth))]
    helpers = "".join(f"__device__ float {name}_{n}() {{ return {values[n]}; }}\n" for n in range(depth))
    return (
        f"texture<float> {name};\n{helpers}"
        f"__global__ void {name}_kernel(float *out) {{ *out = {values[-1]}; }}\n"
        f"void {name}_run(float *p) {{ cudaBindTexture(0, {name}, p, 4); {name}_kernel<<<1, 1>>>(p); }}\n"
    )


def textures(count: int, prefix: str = "t") -> str:
    return "".join(texture(f"{prefix}{n}") for n in range(count))


def fetches(count: int, gap: str) -> str:
    body = gap.join(f"out[{n}] = tex1Dfetch(t, {n});" for n in range(count))
    return texture("t").replace("*out = tex1Dfetch(t, 0);", body)


def other_code(lines: int) -> str:
    return "".join(f"__device__ float plain{n}(float x) {{ return x * {n}; }}\n" for n in range(lines))


def with_big_header(units: int) -> dict[str, str]:
    line = "template <class T> struct S%d { T a, b; __device__ T f(T x) const { return a * x + b; } };\n"
    header = "#pragma once\n" + "".join(line % n for n in range(5000))
    return {"big.h": header, **{f"{n}.cu": '#include "big.h"\n' + texture(f"t{n}") for n in range(units)}}


class Shape(NamedTuple):
    size: int  # The smaller of the two that are compared.
    files: Callable[[int], dict[str, str]]


SHAPES = {
    "textures": Shape(400, lambda n: {"0.cu": textures(n)}),
    "fetches": Shape(2000, lambda n: {"0.cu": fetches(n, "\n")}),
    "one-line": Shape(500, lambda n: {"0.cu": fetches(n, " ")}),
    "depth": Shape(100, lambda n: {"0.cu": texture("t", n)}),
    "lines": Shape(2000, lambda n: {"0.cu": other_code(n) + textures(25)}),
    "files": Shape(50, lambda n: {f"{unit}.cu": other_code(200) + textures(4, f"t{unit}_") for unit in range(n)}),
    "big-header": Shape(10, with_big_header),
}


def write_shape(folder: Path, shape: str, size: int) -> Path:
    folder.mkdir(exist_ok=True)
    for name, text in SHAPES[shape].files(size).items():
        (folder / name).write_text(text)
    return folder
