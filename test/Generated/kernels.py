"""Disguises for a kernel's definition, and for its launches."""

from dataclasses import dataclass

import reads
from program import Program, Section, Spelling
from textures import Texture

PARAMETERS = "unsigned *out, int shift"
POINTER = "void (*)(unsigned *, int)"


@dataclass(frozen=True)
class Kernel:
    spelled: str
    address: str
    textures: list[Texture]


@dataclass(frozen=True)
class Head:
    """A kernel's text up to its body."""

    signature: str
    spelled: str
    before: str = ""  # What its prototype needs too.
    after: str = ""
    is_overloaded: bool = False  # So its address needs a cast.


def statement(program: Program, read: str) -> str:
    plain = f"  record(out, {read});"
    disguises = {
        "branches": f"#ifndef OTHER_BUILD\n{plain}\n#else\n{plain}\n{plain}\n#endif",
        "unroll": f"#pragma unroll\n  for (int tap = 0; tap < 2; ++tap)\n  {plain}",
        "pragma-operator": f'  _Pragma("unroll 1") for (int tap = 0; tap < 2; ++tap)\n  {plain}',
        "auto": f"  {{\n    const auto texel = {read};\n    record(out, texel);\n  }}",
        "dead-code": f"#if 0\n{plain}\n#endif\n  // {plain.strip()}\n{plain}",
    }
    return program.choose("read", plain, disguises)


def head(program: Program, name: str) -> Head:
    macro, space = program.name("KERNEL"), program.name("kernels")
    rest = f"{name}({PARAMETERS})"
    plain = f"__global__ void {rest}"
    disguises = {
        "launch-bounds": Head(f"__global__ void __launch_bounds__(threads) {rest}", name),
        "qualifier-macro": Head(f"{macro} {rest}", name, f"#define {macro} __global__ void\n"),
        "parameter-macro": Head(f"__global__ void {name}({macro})", name, f"#define {macro} {PARAMETERS}\n"),
        "signature-macro": Head(f"{macro}({name})", name, f"#define {macro}(id) __global__ void id({PARAMETERS})\n"),
        "pasted-name": Head(
            f"__global__ void {macro}({name})({PARAMETERS})", f"{macro}({name})", f"#define {macro}(id) id##_gpu\n"
        ),
        "namespace": Head(f"namespace {space} {{\n{plain}", f"{space}::{name}", after="\n}"),
        "overload": Head(plain, name, f"static __global__ void {name}(float *) {{}}\n", is_overloaded=True),
    }
    if not program.layout.is_in_namespace:
        disguises["c-linkage"] = Head(f'extern "C" {plain}', name)
    if not program.layout.shares_kernels:
        disguises |= {
            "static": Head(f"static {plain}", name),
            "prototype": Head(plain, name, f"__global__ void {name}(unsigned *, int);\n"),
            "default-argument": Head(f"__global__ void {name}({PARAMETERS} = 0)", name),
            "template": Head(f"template <int Size> {plain}", f"{name}<2>"),
            "deduced-template": Head(
                f"template <class Word> __global__ void {name}(Word *out, int shift)", name, is_overloaded=True
            ),
        }
    return program.choose("kernel", Head(plain, name), disguises, 1.5)


def define(program: Program, textures: list[Texture], device: Section, section: Section) -> Kernel:
    lines = ["  const float x = (threadIdx.x + shift) * 0.173f - 1.1f, y = 2.9f - threadIdx.x * 0.121f;"]
    lines += [statement(program, reads.read(program, texture, device)) for texture in textures]
    name = program.name("kernel")
    chosen = head(program, name)
    text = "\n".join([f"{chosen.signature} {{", *lines, f"}}{chosen.after}"])
    if program.layout.shares_kernels:
        program.add(Section.PROTOTYPES, f"{chosen.before}{chosen.signature};{chosen.after}")
        program.add(section, text)
    else:
        program.add(section, chosen.before + text)
    address = f"static_cast<{POINTER}>({chosen.spelled})" if chosen.is_overloaded else chosen.spelled
    return Kernel(chosen.spelled, address, textures)


def spell_stream(program: Program) -> str:
    macro = program.name("next_stream")
    disguises = {
        "increment": Spelling("run.streams[run.turn++ % 3]"),
        "call": Spelling("run.nextStream()"),
        "macro": Spelling(macro, f"#define {macro} run.nextStream()"),
    }
    return program.spell("stream", program.rng.choice(["0", "run.streams[1]", "run.streams[2]"]), disguises, 0.5)


def launches_by_address(program: Program, kernel: Kernel, rest: str, stream: str, shift: str) -> dict[str, Spelling]:
    name, address = kernel.spelled, kernel.address
    kind, idle, table, helper = (program.name(stem) for stem in ("Kernel", "idle", "table", "pick"))
    shared = f"typedef void (*{kind})(unsigned *, int);\nstatic __global__ void {idle}({PARAMETERS}) {{}}\n"
    values = ["unsigned *target = run.out();", f"int by = {shift};"]
    tail = f"1, threads, values, 0, {stream});"

    def block(*lines: str, needs: str = "") -> Spelling:
        return Spelling("{" + "".join(f"\n    {line}" for line in lines) + "\n  }", needs, Section.WRAPPERS)

    shapes = {
        "pointer": block(f"void (*chosen)(unsigned *, int) = {name};", f"chosen{rest};"),
        "auto": block(
            f"auto deduced = {address};", "cudaFuncSetCacheConfig(deduced, cudaFuncCachePreferL1);", f"deduced{rest};"
        ),
        "conditional": block(f"(data.calls < 0 ? {idle} : {address}){rest};", needs=shared),
        "switch": block(
            f"{kind} chosen = NULL;",
            f"switch (data.calls) {{\n    case -1: chosen = {idle}; break;\n    default: chosen = {name};\n    }}",
            f"if (chosen)\n      (*chosen){rest};",
            needs=shared,
        ),
        "table": block(
            f"static const {kind} {table}[] = {{{name}, {idle}}};", f"{table}[data.calls < 0]{rest};", needs=shared
        ),
        "launch-function": block(
            *values, "void *values[] = {&target, &by};", f"cudaLaunchKernel((const void *){address}, {tail}"
        ),
        "launch-function-later": block(
            *values,
            "void *values[2] = {&target, &by};",
            f"{kind} chosen = {name};",
            f"for (int pass = 0; pass < 1; ++pass) {{\n      cudaLaunchKernel((void *)chosen, {tail}\n    }}",
            needs=shared,
        ),
    }
    # Elsewhere, the helpers may be in another unit than the launch.
    if not program.layout.shares_kernels and not program.layout.has_copies:
        shapes["selector"] = Spelling(
            f"{helper}(data.calls < 0){rest};",
            f"{shared}static const {kind} {table}[2][2] = {{{{{idle}, {name}}}, {{0, {idle}}}}};\n"
            f"static {kind} {helper}(int row) {{ return {table}[row][1]; }}",
            Section.HELPERS,
        )
    return shapes


def launch(program: Program, kernel: Kernel, shift: str) -> str:
    name, stream, arguments = kernel.spelled, spell_stream(program), f"run.out(), {shift}"
    macro, helper, shadow = program.name("LAUNCH"), program.name("launch"), kernel.textures[0].name
    shape = "1, threads" if stream == "0" else f"1, threads, 0, {stream}"
    rest = f"<<<{shape}>>>({arguments})"
    plain = f"{name}{rest};"
    direct = {
        "spaced-brackets": Spelling(f"{name} << <{shape} >> > ({arguments});"),
        "unbraced-loop": Spelling(f"for (int pass = 0; pass < 2; ++pass)\n    {plain}"),
        "unbraced-else": Spelling(f"if (data.calls < 0)\n    run.note(-1);\n  else\n    {plain}"),
        "shadowed-texture": Spelling(f"for (int {shadow} = 0; {shadow} < 1; ++{shadow})\n    {plain}"),
        "method": Spelling(
            f"struct {helper} {{\n    int {shadow};\n"
            f"    void operator()(Run &run, {program.data} &data) {{ {plain} }}\n  }};\n  {helper}()(run, data);"
        ),
        "lambda": Spelling(f"[&] {{ {plain} }}();"),
        "name-macro": Spelling(f"{macro}{rest};", f"#define {macro} {name}"),
        "shape-macro": Spelling(f"{name}<<<{macro}>>>({arguments});", f"#define {macro} {shape}"),
        "brackets-macro": Spelling(
            f"{name} {macro}(threads, {stream})({arguments});", f"#define {macro}(block, on) <<<1, block, 0, on>>>"
        ),
        "argument-macro": Spelling(f"{name}<<<{shape}>>>({macro});", f"#define {macro} {arguments}"),
        "variadic-macro": Spelling(
            f"{macro}({name}, {stream}, {arguments});",
            f"#define {macro}(kernel, on, ...) kernel<<<1, threads, 0, on>>>(__VA_ARGS__)",
        ),
        "macro-of-one-kernel": Spelling(
            f"{macro}({stream}, {shift});", f"#define {macro}(on, by) {name}<<<1, threads, 0, on>>>(run.out(), by)"
        ),
        "inside-macro": Spelling(
            f"{macro}({name}{rest});", f"#define {macro}(...) do {{ __VA_ARGS__; ++data.calls; }} while (0)"
        ),
    }
    by_address = launches_by_address(program, kernel, rest, stream, shift)
    indirect = {
        "pointer": by_address.pop("pointer"),
        "cast": Spelling(f"(*static_cast<{POINTER}>({name})){rest};"),
        "cache-setting": Spelling(f"cudaFuncSetCacheConfig({kernel.address}, cudaFuncCachePreferL1);\n  {plain}"),
        "launch-function": by_address.pop("launch-function"),
        "template": Spelling(
            f"{helper}({kernel.address}, {stream}, {arguments});",
            f"template <class Kernel, class... Values> void {helper}(Kernel kernel, cudaStream_t on, Values... values)"
            " {\n  kernel<<<1, threads, 0, on>>>(values...);\n}",
            Section.WRAPPERS,
        ),
    }
    spelled = program.spell("indirect-launch", "", indirect, 0.15) or program.spell("launch", plain, direct, 0.8)
    return program.spell("launch-by-address", plain, by_address, 0.4) if spelled == plain else spelled
