# SPDX-License-Identifier: MIT-0
"""texshim for PyCUDA. Import it before kernels are compiled; there is nothing to call.

A converted kernel declares each texture as a global. The import changes PyCUDA in three ways:

- `get_texref` and `get_surfref` find such a global, and return one of the classes below. For any other name they do
  what they did.
- Launches accept those classes in `texrefs`.
- The compiler finds this folder's headers, and converts the few kernels with references that PyCUDA itself writes.

The rules of binding are in driver.h. nvcc builds it once into the user's cache folder, unless TEXSHIM_LIBRARY names
a library that was built beforehand.
"""

from __future__ import annotations

import ctypes
import functools
import hashlib
import importlib
import os
import platform
import re
import subprocess
import sys
import tempfile
import weakref
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Callable, SupportsInt

_FOLDER = Path(__file__).resolve().parent
_INVALID_VALUE, _OUT_OF_MEMORY, _NOT_FOUND = 1, 2, 500  # CUresult
_OVERRIDE_FORMAT = 1  # CU_TRSA_OVERRIDE_FORMAT

_driver: Any = None  # pycuda.driver
_nvcc = "nvcc"  # The one that PyCUDA was last told to use.
# PyCUDA cannot make an Array of a handle, so get_array() looks up what was last bound to its texture.
_arrays: dict[int | None, weakref.ref[Any]] = {}


def _build(library: Path) -> None:
    library.parent.mkdir(parents=True, exist_ok=True)
    # Several processes may do this at once, so the library appears under its name only when it is whole.
    with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
        output = Path(scratch, library.name)
        command = [_nvcc, "-shared", "-O2", "-cudart=none", "-DTEXSHIM_EXPORT", str(_FOLDER / "driver.cpp"), "-lcuda"]
        command += ["-o", str(output)] + ([] if sys.platform == "win32" else ["-Xcompiler=-fPIC"])
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if result.returncode:
            raise _driver.CompileError("nvcc could not build texshim", command, result.stdout, result.stderr)
        if not library.exists():
            output.replace(library)


@functools.lru_cache(maxsize=None)
def _library() -> ctypes.CDLL:
    if "TEXSHIM_LIBRARY" in os.environ:
        return ctypes.CDLL(os.environ["TEXSHIM_LIBRARY"])
    digest = hashlib.sha256(platform.platform().encode())
    for name in ("driver.cpp", "driver.h", "texshim.h"):
        digest.update((_FOLDER / name).read_bytes())
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    library = Path(cache, "texshim", digest.hexdigest()[:32] + (".dll" if sys.platform == "win32" else ".so"))
    if not library.exists():
        _build(library)
    return ctypes.CDLL(str(library))


def _error(name: str, status: int) -> Any:
    kind = _driver.MemoryError if status == _OUT_OF_MEMORY else _driver.LogicError
    return kind(f"{name} failed: CUDA error {status}")


def _call(name: str, *arguments: object) -> None:
    status = getattr(_library(), name)(*arguments)
    if status:
        raise _error(name, status)


class _ArrayDescriptor(ctypes.Structure):
    _fields_ = [("width", c_size_t), ("height", c_size_t), ("format", c_int), ("channels", c_uint)]


class _Reference:
    """As in PyCUDA, each object keeps its module alive, and the array that was bound through it."""

    def __init__(self, module: object, handle: c_void_p) -> None:
        self._module = module
        self._handle = handle
        self._array: object = None

    def _bind_array(self, function: str, array: Any, flags: int) -> None:
        _call(function, self._handle, c_void_p(array.handle), flags)
        self._array = array
        _arrays[self._handle.value] = weakref.ref(array)

    def _read(self, function: str, result: c_int | c_uint64 | c_void_p, *arguments: int) -> int:
        _call(function, byref(result), self._handle, *arguments)
        return result.value or 0

    def _read_array(self, function: str) -> Any:
        self._read(function, c_void_p())  # Fails unless an array is bound.
        array = _arrays[self._handle.value]()
        if array is None:
            raise _error(function, _INVALID_VALUE)
        return array


class TextureReference(_Reference):
    """Stands in for pycuda.driver.TextureReference."""

    def set_array(self, array: Any) -> None:
        self._bind_array("texshimTexRefSetArray", array, _OVERRIDE_FORMAT)

    def set_address(self, devptr: SupportsInt, bytes: int, allow_offset: bool = False) -> int:
        offset = c_size_t()
        _call("texshimTexRefSetAddress", byref(offset), self._handle, c_uint64(int(devptr)), c_size_t(bytes))
        if offset.value and not allow_offset:
            raise _driver.LogicError("the binding has an offset, but allow_offset is false")
        self._array = None
        return offset.value

    def set_address_2d(self, devptr: SupportsInt, descr: Any, pitch: int) -> None:
        shape = _ArrayDescriptor(descr.width, descr.height, int(descr.format), descr.num_channels)
        _call("texshimTexRefSetAddress2D", self._handle, byref(shape), c_uint64(int(devptr)), c_size_t(pitch))

    def set_format(self, format: int, num_components: int) -> None:
        _call("texshimTexRefSetFormat", self._handle, int(format), int(num_components))

    def set_address_mode(self, dim: int, am: int) -> None:
        _call("texshimTexRefSetAddressMode", self._handle, int(dim), int(am))

    def set_filter_mode(self, mode: int) -> None:
        _call("texshimTexRefSetFilterMode", self._handle, int(mode))

    def set_flags(self, flags: int) -> None:
        _call("texshimTexRefSetFlags", self._handle, int(flags))

    def get_array(self) -> Any:
        return self._read_array("texshimTexRefGetArray")

    def get_address(self) -> int:
        return self._read("texshimTexRefGetAddress", c_uint64())

    def get_format(self) -> tuple[Any, int]:
        format, channels = c_int(), c_int()
        _call("texshimTexRefGetFormat", byref(format), byref(channels), self._handle)
        return _driver.array_format.values[format.value], channels.value

    def get_address_mode(self, dim: int) -> Any:
        return _driver.address_mode.values[self._read("texshimTexRefGetAddressMode", c_int(), int(dim))]

    def get_filter_mode(self) -> Any:
        return _driver.filter_mode.values[self._read("texshimTexRefGetFilterMode", c_int())]

    def get_flags(self) -> int:
        return self._read("texshimTexRefGetFlags", c_int())


class SurfaceReference(_Reference):
    """Stands in for pycuda.driver.SurfaceReference."""

    def set_array(self, array: Any, flags: int = 0) -> None:
        self._bind_array("texshimSurfRefSetArray", array, int(flags))

    def get_array(self) -> Any:
        return self._read_array("texshimSurfRefGetArray")


def _redirect(owner: type, name: str, replacement: Callable[..., object]) -> None:
    """Makes `Owner.name(reference, ...)` work for a stand-in, which PyCUDA's C++ code would reject."""
    original = getattr(owner, name)

    def method(self: object, *arguments: object, **keywords: object) -> object:
        return (replacement if isinstance(self, _Reference) else original)(self, *arguments, **keywords)

    setattr(owner, name, method)


def _stand_in(own: type, lookup: str, function: str) -> None:
    theirs = getattr(_driver, own.__name__)
    for name, member in vars(own).items():
        if not name.startswith("_"):
            _redirect(theirs, name, member)
    both = type(own.__name__, (own, theirs), {})  # For isinstance().
    original = getattr(_driver.Module, lookup)

    def find(module: Any, name: str) -> object:
        try:
            address, size = module.get_global(name)
        except _driver.LogicError:
            return original(module, name)
        handle = c_void_p()
        status = getattr(_library(), function)(byref(handle), c_uint64(int(address)), c_size_t(size))
        if status == _NOT_FOUND:
            return original(module, name)
        if status:
            raise _error(function, status)
        return both(module, handle)

    setattr(_driver.Module, lookup, find)


def _accept_in_launches() -> None:
    original = _driver.Function.param_set_texref

    def param_set_texref(function: object, reference: object) -> None:
        if not isinstance(reference, _Reference):
            original(function, reference)

    _driver.Function.param_set_texref = param_set_texref


def _convert_own_kernel(source: str) -> str:
    """PyCUDA writes a few kernels with references itself, for gpuarray.take and for linear combinations."""
    helpers = "#include <pycuda-helpers.hpp>"
    declaration = r"^texture (<[\w ]+, 1, cudaReadModeElementType> tex_(?:src|a)\d+;)"
    if helpers not in source:
        return source
    converted, count = re.subn(declaration, r"__device__ __constant__ texshim::Texture\1", source, flags=re.MULTILINE)
    return converted.replace(helpers, "#include <texshim/pycuda.h>") if count else source


def _resolve_includes(compiler: Any) -> None:
    """PyCUDA compiles a copy of the text in a folder of its own, from where a relative path leads nowhere."""
    original = compiler.compile_plain
    include = re.compile(r'^([ \t]*#[ \t]*include[ \t]*)["<](?:[^"<>\n]*/)?texshim/(\w+\.h)[">]', re.MULTILINE)

    def compile_plain(source: str, options: list[str], keep: bool, nvcc: str, *rest: object, **more: object) -> object:
        global _nvcc
        _nvcc = nvcc
        source = _convert_own_kernel(str(source))
        source = include.sub(lambda match: f'{match[1]}"{(_FOLDER / match[2]).as_posix()}"', source)
        return original(source, options, keep, nvcc, *rest, **more)

    compiler.compile_plain = compile_plain


def _install() -> None:
    global _driver
    try:
        _driver = importlib.import_module("pycuda.driver")
    except ImportError:
        return  # A program that can do without PyCUDA still can; any other fails at its own import.
    # A process may import several copies of this file. One must serve all, because it holds the bindings.
    if hasattr(_driver, "_texshim"):
        return
    _driver._texshim = __name__
    _stand_in(TextureReference, "get_texref", "texshimGlobalGetTexRef")
    _stand_in(SurfaceReference, "get_surfref", "texshimGlobalGetSurfRef")
    _accept_in_launches()
    _resolve_includes(importlib.import_module("pycuda.compiler"))


_install()
