"""Enlarges a small image with the texture unit's interpolation, and applies a lookup table to it."""

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda import gpuarray
from pycuda.compiler import SourceModule

SIZE = 4

module = SourceModule(f"""
texture<float, 2> image;
texture<float> curve;

__global__ void resize(float *out, float scale) {{
  const float level = tex2D(image, (threadIdx.x + 0.5f) * scale, (threadIdx.y + 0.5f) * scale);
  out[threadIdx.y * {SIZE} + threadIdx.x] = tex1Dfetch(curve, int(level));
}}
""")

image, curve = module.get_texref("image"), module.get_texref("curve")
cuda.matrix_to_texref(np.array([[0, 16], [32, 48]], np.float32), image, order="C")
image.set_filter_mode(cuda.filter_mode.LINEAR)
squares = gpuarray.to_gpu(np.arange(64, dtype=np.float32) ** 2)
squares.bind_to_texref_ext(curve)

out = np.zeros((SIZE, SIZE), np.float32)
resize = module.get_function("resize")
resize(cuda.Out(out), np.float32(2 / SIZE), block=(SIZE, SIZE, 1), texrefs=[image, curve])
for row in out:
    print(*(int(value) for value in row))
