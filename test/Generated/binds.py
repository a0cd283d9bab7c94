"""Disguises for what the host does to a texture: binds, sampler settings and unbinds. Each yields a statement."""

from itertools import permutations

from program import Program, Section, Spelling
from textures import Bind, Texture

# The weight of idioms that are rare in real code, and that the tool may refuse.
RARELY = 0.004


def block(*statements: str) -> str:
    return "{\n" + "".join(f"    {statement}\n" for statement in statements) + "  }"


def in_plain_cpp(use: str, signature: str, statement: str) -> Spelling:
    return Spelling(use, f"{signature} {{\n  {statement}\n}}", Section.PLAIN, f"{signature};")


def binds_of_any_kind(program: Program, texture: Texture, call: Bind) -> dict[str, Spelling]:
    source, name, macro = texture.spelled, program.name("attach"), program.name("BIND")
    function, data = call.function, f"{program.data} &data"
    plain, forward = f"run.expect({call.call(source)});", f"{{\n  return {call.call('target')};\n}}"
    generic = texture.type_with("Texel", texture.shape.kind)

    def wrapper(head: str, parameter: str) -> Spelling:
        definition = f"{head} cudaError_t {name}({parameter} &target, {data}) {forward}"
        return Spelling(f"run.expect({name}({source}, data));", definition, Section.WRAPPERS)

    def overload(called: str) -> Spelling:
        tag = program.name("Request")
        return Spelling(
            f"run.expect({called}({source}, {tag}{{data}}));",
            f"struct {tag} {{\n  {data};\n}};\n"
            f"template <class Target> cudaError_t {called}(Target &target, {tag} request) {{\n"
            f"  {data} = request.data;\n  return {call.call('target')};\n}}",
            Section.WRAPPERS,
        )

    return {
        "from-the-root": Spelling(f"run.expect(::{call.call(source)});"),
        "function-alias": Spelling(f"run.expect({macro}({call.arguments(source)}));", f"#define {macro} {function}"),
        "macro": Spelling(f"{macro}({source});", f"#define {macro}(t) run.expect({call.call('t')})"),
        "whole-macro": Spelling(f"{macro};", f"#define {macro} {plain[:-1]}"),
        "argument-macro": Spelling(f"run.expect({function}({macro}));", f"#define {macro} {call.arguments(source)}"),
        "checking-macro": Spelling(
            f"{macro}({call.call(source)});",
            f"#define {macro}(call) do {{ if ((call) != cudaSuccess) run.note(sizeof #call > 1); }} while (0)",
        ),
        "same-name-macro": Spelling(plain, f"#define {function}(...) counted({function}(__VA_ARGS__))"),
        "function": wrapper("inline", texture.type),
        "template": wrapper("template <class Target>", "Target"),
        "deduced-texel": wrapper("template <class Texel>", f"const {generic}"),
        "overload-of-api": overload(function),
        "named-like-the-shim": overload(f"b{function.removeprefix('cudaB')}"),
        "lambda": Spelling(f"run.expect([&] {{ return {call.call(source)}; }}());"),
        "reference": Spelling(block(f"auto &current = {source};", f"run.expect({call.call('current')});")),
        "pointer": Spelling(block(f"{texture.type} *current = &{source};", f"run.expect({call.call('*current')});")),
    }


def binds_through_the_base(program: Program, texture: Texture, call: Bind) -> dict[str, Spelling]:
    source, name, data = texture.spelled, program.name("attach"), f"{program.data} &data"
    by_pointer = call.low_level_call("target", "target->channelDesc")
    return {
        "plain-cpp": in_plain_cpp(
            f"run.expect({name}({source}, data));",
            f"cudaError_t {name}(const textureReference &target, {data})",
            f"return {call.low_level_call('&target', 'target.channelDesc')};",
        ),
        "member": Spelling(
            f"run.expect({name}{{&{source}}}.to(data));",
            f"struct {name} {{\n  const textureReference *target;\n"
            f"  cudaError_t to({data}) const {{ return {by_pointer}; }}\n}};",
            Section.WRAPPERS,
        ),
        "copied-format": Spelling(
            block(
                f"const auto format = {source}.channelDesc;",
                f"run.expect({call.low_level_call(f'&{source}', 'format')});",
            )
        ),
        "looked-up": Spelling(
            block(
                "const textureReference *target = 0;",
                f"cudaGetTextureReference(&target, &{source});",
                f"run.expect({by_pointer});",
            )
        ),
    }


def bind(program: Program, texture: Texture) -> str:
    call, source = texture.bind(), texture.spelled
    texture.is_bound = True
    plain, disguises = call.call(source), binds_of_any_kind(program, texture, call)
    if not texture.is_surface:
        disguises |= binds_through_the_base(program, texture, call)
        plain = program.rng.choice([plain, plain, call.low_level_call(f"&{source}", f"{source}.channelDesc")])
    # nvcc 11.8 gives a unit no copy of an `extern` reference that only a qualified call uses.
    if program.layout.has_externs and not program.is_relocatable:
        del disguises["from-the-root"]
    # The macro would expand the overload's own definition.
    for used, excluded in permutations(["same-name-macro", "overload-of-api"]):
        if f"bind/{used}" in program.disguises:
            del disguises[excluded]
    macro = program.name("CUDA")
    pasted = f"run.expect({macro}({call.function.removeprefix('cuda')})({call.arguments(source)}));"
    rare = program.spell("bind", "", {"pasted-name": Spelling(pasted, f"#define {macro}(name) cuda##name")}, RARELY)
    return rare or program.spell("bind", f"run.expect({plain});", disguises, 0.8)


def setting(program: Program, texture: Texture) -> str:
    field, value = texture.setting()
    source, name, macro = texture.spelled, program.name("configure"), program.name("SET")
    place, write = f"{source}.{field}", f"{field} = {value};"
    disguises = {
        "macro": Spelling(f"{macro}({source}, {field}, {value});", f"#define {macro}(t, what, to) (t).what = (to)"),
        "field-macro": Spelling(f"{macro} = {value};", f"#define {macro} {place}"),
        "base-reference": Spelling(block(f"textureReference &base = {source};", f"base.{write}")),
        "pointer": Spelling(block(f"auto *current = &{source};", f"current->{write}")),
        "field-reference": Spelling(block(f"auto &field = {place};", f"field = {value};")),
        "plain-cpp": in_plain_cpp(f"{name}(&{source});", f"void {name}(textureReference *target)", f"target->{write}"),
        "template": Spelling(
            f"{name}({source});",
            f"template <class Target> void {name}(Target &target) {{ target.{write} }}",
            Section.WRAPPERS,
        ),
        "output-parameter": Spelling(
            f"{name}({place});", f"template <class Field> void {name}(Field &field) {{ field = {value}; }}"
        ),
        "from-a-copy": Spelling(
            block(f"textureReference wanted = {source};", f"wanted.{write}", f"{place} = wanted.{field};")
        ),
        "only-in-a-copy": Spelling(block(f"textureReference wanted = {source};", f"wanted.{write}")),
        "saved-and-restored": Spelling(block(f"auto saved = {place};", f"{source}.{write}", f"{place} = saved;")),
        "read-back": Spelling(f"run.note(int({place} = {value}));"),
        "if-it-differs": Spelling(f"if ({place} != {value})\n    {source}.{write}"),
    }
    if texture.is_constructed_in_order:
        early = f"static struct {name} {{\n  {name}() {{ {source}.{write} }}\n}} {name}_at_start;"
        disguises["before-main"] = Spelling(f"// {name} has set {field}.", early, Section.HELPERS)
    if field.startswith("addressMode"):
        disguises["every-axis"] = Spelling(f"for (auto &mode : {source}.addressMode)\n    mode = {value};")
        disguises["chained"] = Spelling(f"{source}.addressMode[0] = {source}.addressMode[1] = {value};")
    return program.spell("setting", f"{source}.{write}", disguises, 0.7)


def unbind(program: Program, texture: Texture) -> str:
    source, name, macro = texture.spelled, program.name("Release"), program.name("UNBIND")
    # Reading a reference after this can fault, so the next launch binds it again.
    texture.is_bound = False
    disguises = {
        "address": Spelling(f"cudaUnbindTexture(&{source});"),
        "macro": Spelling(f"{macro}({source});", f"#define {macro} cudaUnbindTexture"),
        "destructor": Spelling(
            block(f"{name} guard = {{&{source}}};"),
            f"struct {name} {{\n  const textureReference *target;\n  ~{name}() {{ cudaUnbindTexture(target); }}\n}};",
            Section.WRAPPERS,
        ),
    }
    pointer = block("cudaError_t (*release)(const textureReference *) = cudaUnbindTexture;", f"release(&{source});")
    rare = program.choose("unbind", "", {"function-pointer": pointer}, 10 * RARELY)
    return rare or program.spell("unbind", f"cudaUnbindTexture({source});", disguises)
