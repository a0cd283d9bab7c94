"""Disguises for a fetch, and for the calls that lead from a kernel to it.

Each yields an expression in `float x, y`, so they nest in any order.
"""

from program import Program, Section, Spelling
from textures import Texture

# Their results are exact, so they are the same in every version of CUDA.
LIBRARY_FUNCTIONS = ["truncf", "rintf", "nearbyintf", "roundf", "ceilf", "fabsf", "floorf"]
XY = "float x, float y"


def fetch(program: Program, texture: Texture, section: Section) -> str:
    function, arguments = texture.fetch()
    source, name, macro = texture.spelled, program.name("sample"), program.name("FETCH")
    head = f"static __device__ __forceinline__ {texture.result} {name}"
    rest, call = f"{XY}) {{ return {function}(from, {arguments}); }}", f"{name}({source}, x, y)"
    generic = texture.type_with("Texel", texture.shape.kind)
    disguises = {
        "macro": Spelling(f"{macro}({source}, {arguments})", f"#define {macro}(t, ...) {function}(t, __VA_ARGS__)"),
        "function-alias": Spelling(f"{macro}({source}, {arguments})", f"#define {macro} {function}"),
        "argument-macro": Spelling(f"{function}({source}, {macro})", f"#define {macro} {arguments}"),
        "from-the-root": Spelling(f"::{function}({source}, {arguments})"),
        "parameter": Spelling(call, f"{head}({texture.type} from, {rest}", section),
        "deduced-parameter": Spelling(call, f"template <class Source>\n{head}(Source from, {rest}", section),
        "deduced-texel": Spelling(call, f"template <class Texel>\n{head}({generic} from, {rest}", section),
        "parameter-macro": Spelling(
            call, f"#define {macro}(id) const {texture.type} id\n{head}({macro}(from), {rest}", section
        ),
    }
    if function in ("tex1D", "tex2D", "tex3D"):
        shifted = f"#define {function}(t, ...) {function}(t, 0.5f + __VA_ARGS__)"
        disguises["same-name-macro"] = Spelling(f"{function}({source}, {arguments})", shifted)
    return program.spell("fetch", f"{function}({source}, {arguments})", disguises)


def functions(program: Program, texture: Texture, read: str) -> dict[str, tuple[str, str]]:
    name, macro, result = program.name("step"), program.name("STEP"), texture.result
    head, body, call = f"__device__ {result}", f"{{ return {read}; }}", f"{name}(x, y)"
    plain, nothing = f"{head} {name}({XY}) {body}", "{ return {}; }"
    library, point = program.rng.choice(LIBRARY_FUNCTIONS), program.name("Point")
    return {
        "function": (plain, call),
        "prototype": (f"{head} {name}(float, float);\n__noinline__ {head} {name}({XY}) {body}", f"{name}(y, x)"),
        "template": (f"template <int Size> {plain}", f"{name}<3>(x, y)"),
        "specialization": (
            f"template <int Size> {head} {name}(float, float) {nothing}\ntemplate <> {head} {name}<3>({XY}) {body}",
            f"{name}<3>(x, y)",
        ),
        "pack": (f"template <class... Rest> {head} {name}({XY}, Rest...) {body}", f"{name}(x, y, 1, 2u)"),
        "default-argument": (f"{head} {name}({XY} = 0.4f) {body}", f"{name}(x)"),
        "trailing-return": (f"__device__ auto {name}({XY}) -> {result} {body}", call),
        "overload": (f"{head} {name}(int, int) {nothing}\n{plain}", call),
        "overload-with-handle-sized-tail": (
            f"{head} {name}(float, float, unsigned long long) {nothing}\n{plain}",
            f"(x > 3 ? {name}(x, y, 0) : {call})",
        ),
        "library-overload": (
            f"using ::{library};\n" * program.layout.is_in_namespace
            + f"struct {point} {{\n  float x, y;\n  __device__ {point}({XY} = 0) : x(x), y(y) {{}}\n}};\n"
            f"{head} {library}({point} at) {{\n  const float x = at.x, y = at.y;\n  return {read};\n}}",
            f"{library}({point}(x, {library}(y)))",
        ),
        "argument-lookup": (
            f"namespace {name}_space {{\nstruct Tag {{}};\n{head} {name}(Tag, {XY}) {body}\n}}",
            f"{name}({name}_space::Tag(), x, y)",
        ),
        "namesake": (
            f"{plain}\nnamespace {name}_flat {{\n{head} {name}(float, float) {nothing}\n}}",
            f"(x > 3 ? {name}_flat::{call} : {call})",
        ),
        "shadowed-texture": (
            f"{plain}\n{head} {name}_outer(float {texture.name}, float y) {{ return {name}({texture.name}, y); }}",
            f"{name}_outer(x, y)",
        ),
        "macro": (f"#define {macro}(x, y) {read}", f"{macro}(x, y)"),
        "name-macro": (f"{plain}\n#define {macro} {name}", f"{macro}(x, y)"),
        "qualifier-macro": (f"#define {macro} static __device__\n{macro} {result} {name}({XY}) {body}", call),
        "parameter-macro": (f"#define {macro} {XY}\n{head} {name}({macro}) {body}", call),
        "argument-macro": (f"{plain}\n#define {macro} (x, y)", f"{name} {macro}"),
        "defined-by-macro": (f"#define {macro}(id) {head} id({XY}) {body}\n{macro}({name})", call),
        "architectures": (
            f"#if __CUDA_ARCH__ >= 500\n{plain}\n#else\n{head} {name}(float y, float x) {body}\n#endif",
            call,
        ),
        "host-and-device": (
            f"__host__ {head} {name}({XY}) {{\n"
            f"#ifdef __CUDA_ARCH__\n  return {read};\n#else\n  return {{}};\n#endif\n}}",
            call,
        ),
        "lambda": ("", f"[&]() -> {result} {body}()"),
        "pointer": (
            f"{plain}\n{head} {name}_outer({XY}) {{\n  const auto chosen = &{name};\n  return chosen(x, y);\n}}",
            f"{name}_outer(x, y)",
        ),
        "template-argument": (
            f"{plain}\ntemplate <{result} (*Read)(float, float)> {head} {name}_with({XY}) {{ return Read(x, y); }}",
            f"{name}_with<{name}>(x, y)",
        ),
    }


def classes(program: Program, texture: Texture, read: str) -> dict[str, tuple[str, str]]:
    name, result = program.name("Reader"), texture.result
    head, body, start = f"__device__ {result}", f"{{ return {read}; }}", f"struct {name} {{\n "
    return {
        "method": (f"{start} float y;\n  {head} at(float x) const {body}\n}};", f"{name}{{y}}.at(x)"),
        "static-method": (f"{start} static {head} at({XY}) {body}\n}};", f"{name}::at(x, y)"),
        "outside-its-class": (f"{start} {head} at({XY});\n}};\n{head} {name}::at({XY}) {body}", f"{name}().at(x, y)"),
        "functor": (f"{start} {head} operator()({XY}) const {body}\n}};", f"{name}()(x, y)"),
        "policy": (
            f"{start} static {head} at({XY}) {body}\n}};\n"
            f"template <class Policy> {head} apply{name}({XY}) {{ return Policy::at(x, y); }}",
            f"apply{name}<{name}>(x, y)",
        ),
        "constructor": (
            f"{start} {result} value;\n  __device__ {name}({XY}) : value({read}) {{}}\n}};",
            f"{name}(x, y).value",
        ),
        "virtual": (
            f"struct Any{name} {{\n  virtual {head} at({XY}) const = 0;\n}};\n"
            f"struct {name} : Any{name} {{\n  {head} at({XY}) const override {body}\n}};",
            f"static_cast<const Any{name} &>({name}()).at(x, y)",
        ),
    }


def read(program: Program, texture: Texture, section: Section) -> str:
    """Adds the functions on the way to `section`, and returns what a kernel evaluates."""
    expression = fetch(program, texture, section)
    for _ in range(2):
        steps = functions(program, texture, expression) | classes(program, texture, expression)
        definition, expression = program.choose("path", ("", expression), steps, 1.5)
        program.add(section, definition)
    if program.layout.shares_reads:
        name = program.name("lookup")
        program.add(Section.PROTOTYPES, f"extern __device__ {texture.result} {name}({XY});")
        program.add(section, f"__device__ {texture.result} {name}({XY}) {{ return {expression}; }}")
        return f"{name}(x, y)"
    return expression
