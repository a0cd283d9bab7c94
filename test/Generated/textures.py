"""The legacy API in its plain spelling: kinds of texture, and the calls that are valid for each."""

import random
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Bind:
    function: str
    before: str
    resource: str
    after: str = ""

    def arguments(self, texture: str) -> str:
        return f"{self.before}{texture}, {self.resource}{self.after}"

    def call(self, texture: str) -> str:
        return f"{self.function}({self.arguments(texture)})"

    def low_level_call(self, pointer: str, format_: str) -> str:
        return f"{self.function}({self.before}{pointer}, {self.resource}, &{format_}{self.after})"


class Texture:
    def __init__(self, rng: random.Random, name: str) -> None:
        self.rng, self.name = rng, name
        self.spelled = name  # How code at file scope names it.
        self.shape_name = rng.choice([*SHAPES, "linear", "linear", "plane", "pitched"])
        self.shape = SHAPES[self.shape_name]
        self.is_surface = self.shape_name == "surface"
        self.has_levels = self.shape_name in ("levels", "slopes")
        self.texel = rng.choice(rng.choice([NARROW, WIDE]))
        self.normalized = self.texel in NARROW and not self.is_surface and rng.random() < 0.6
        self.can_filter = self.normalized or self.texel.startswith("float")
        self.result = self.result_type()
        self.element = "void" if self.is_surface else self.texel
        self.type = self.type_with(self.element, self.shape.kind)
        self.resources: list[str] = []
        self.is_bound = False
        self.is_constructed_in_order = True  # Before the variables that follow it in the helpers' unit.

    def type_with(self, element: str, kind: str) -> str:
        mode = "cudaReadModeNormalizedFloat" if self.normalized else "cudaReadModeElementType"
        return f"surface<{element}, {kind}>" if self.is_surface else f"texture<{element}, {kind}, {mode}>"

    def result_type(self) -> str:
        stem = self.texel.replace("unsigned ", "u").rstrip("124")
        if self.shape_name == "gather":
            return "float4" if self.normalized else f"{stem}4"
        return f"float{self.texel[-1].strip('rt')}" if self.normalized else self.texel

    def constructor_arguments(self) -> str:
        if self.is_surface or self.rng.random() >= 0.25:
            return ""
        return f"({self.rng.randrange(2)}, {FILTERS[self.can_filter]}, {self.rng.choice(ADDRESS_MODES)})"

    def fetch(self) -> tuple[str, str]:
        """The function, and the arguments after the texture, in terms of x and y."""
        if self.is_surface:
            place = f"int(x + 2) * int(sizeof({self.texel})), int(y + 2)"
            return f"surf2Dread<{self.texel}>", f"{place}, cudaBoundaryModeClamp"
        return self.shape.fetch, self.shape.arguments

    def resource_type(self) -> str:
        return "cudaMipmappedArray_t " if self.has_levels else "cudaArray_t " if self.shape.array else f"{self.texel} *"

    def resource(self) -> str:
        seed = self.rng.randrange(1 << 30)
        if self.has_levels:
            return f"run.pyramid<{self.texel}>({seed})"
        if self.shape.array:
            return f"run.array<{self.texel}>({self.shape.array}, {seed})"
        count = self.rng.randrange(40, 128) if self.shape_name == "linear" else 512
        return f"run.memory<{self.texel}>({count}, {seed})"

    def bind(self) -> Bind:
        rng, resource = self.rng, self.rng.choice(self.resources)
        if self.is_surface:
            return Bind("cudaBindSurfaceToArray", "", resource)
        if self.has_levels:
            return Bind("cudaBindTextureToMipmappedArray", "", resource)
        if self.shape.array:
            return Bind("cudaBindTextureToArray", "", resource)
        start = f"{resource} + {rng.choice([0, 0, 1, 7])}"
        if self.shape_name == "pitched":
            extent = f", {rng.randrange(1, 12)}, {rng.randrange(1, 8)}, 32 * sizeof({self.texel})"
            return Bind("cudaBindTexture2D", "&data.offset, ", start, extent)
        # With size 0, one-byte texels have no bound at all, and reads fault through a reference too.
        count = max(rng.randrange(30), int(self.texel in ("char", "unsigned char", "char1")))
        size = rng.choice(["", f", {count} * sizeof({self.texel})", ", 1 << 14"])
        return Bind("cudaBindTexture", "&data.offset, ", start, size)

    def setting(self) -> tuple[str, str]:
        """A sampler field, and a value that is valid for it."""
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
        field, value = rng.choice(choices).split(" = ")
        return field, value
