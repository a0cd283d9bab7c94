#!/usr/bin/env python3
"""Times a rebind from Python: PyCUDA's own references beside the shim's stand-ins. Needs PyCUDA and a GPU.

The reference is declared in PTX, which every driver still loads, so CUDA 11 is not needed.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROUNDS, REPEATS = 2000, 7
REFERENCE = b"""
.version 7.0
.target sm_75
.address_size 64
.global .texref image;
.visible .entry sample(.param .u64 out) {
  .reg .f32 x, y, z, w; .reg .u64 address;
  mov.f32 x, 0f00000000;
  tex.2d.v4.f32.f32 {x, y, z, w}, [image, {x, x}];
  ld.param.u64 address, [out]; st.f32 [address], x; ret;
}
"""
CONVERTED = """
#include <texshim/texshim.h>
__device__ __constant__ texshim::Texture<float, 2> image;
__global__ void sample(float *out) { *out = tex2D(image, 0, 0); }
"""


def microseconds(cuda: Any, step: Callable[[int], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        for turn in range(ROUNDS):
            step(turn)
        cuda.Context.synchronize()
        times.append((time.perf_counter() - start) / ROUNDS * 1e6)
    return statistics.median(times)


def measure(cuda: Any, numpy: Any, module: Any) -> list[float]:
    arrays = [cuda.matrix_to_array(numpy.full((8, 8), value, "float32"), "C") for value in (1, 2)]
    image, out = module.get_texref("image"), cuda.mem_alloc(4)
    kernel = module.get_function("sample").prepare("P", texrefs=[image])

    def rebind(turn: int) -> None:
        image.set_array(arrays[turn % 2])

    def launch(turn: int) -> None:
        kernel.prepared_call((1, 1), (1, 1, 1), out)

    def both(turn: int) -> None:
        rebind(turn)
        launch(turn)

    times = [microseconds(cuda, step) for step in (rebind, launch, both)]
    assert cuda.from_device(out, 1, "float32")[0] == 2
    return times


def main() -> None:
    sys.dont_write_bytecode = True
    sys.path.append(str(Path(__file__).resolve().parents[2] / "lib/Runtime"))
    numpy, cuda, compiler, _ = map(
        importlib.import_module, ("numpy", "pycuda.driver", "pycuda.compiler", "pycuda.autoinit")
    )
    rows = {"PyCUDA": measure(cuda, numpy, cuda.module_from_buffer(REFERENCE))}
    importlib.import_module("texshim")
    rows["texshim"] = measure(cuda, numpy, compiler.SourceModule(CONVERTED))
    print(f"{'microseconds':14}{'rebind':>8}{'launch':>8}{'both':>8}")
    for name, times in rows.items():
        print(f"{name:14}" + "".join(f"{value:8.1f}" for value in times))


if __name__ == "__main__":
    main()
