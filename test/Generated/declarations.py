"""Disguises for a texture's declaration: its type, storage, scope and name."""

from program import Program, Section, Spelling
from textures import Texture

UNUSED = "__attribute__((unused))"


def owner_macro(program: Program) -> str:
    """Defined by the one unit that defines the `extern` textures."""
    return f"OWNS_TEXTURES{program.number}"


def spell_type(program: Program, texture: Texture) -> str:
    alias, macro, kind = program.name("Sampler"), program.name("TEXTURE_OF"), texture.shape.kind
    disguises = {
        "typedef": Spelling(alias, f"typedef {texture.type} {alias};", Section.WRAPPERS),
        "using": Spelling(alias, f"using {alias} = {texture.type};", Section.WRAPPERS),
        "alias-template": Spelling(
            f"{alias}<{texture.element}>",
            f"template <class Texel> using {alias} = {texture.type_with('Texel', kind)};",
            Section.WRAPPERS,
        ),
        "macro": Spelling(macro, f"#define {macro} {texture.type}"),
        "function-macro": Spelling(
            f"{macro}({texture.element})", f"#define {macro}(texel) {texture.type_with('texel', kind)}"
        ),
        "texel-typedef": Spelling(texture.type_with(alias, kind), f"typedef {texture.element} {alias};"),
        "texel-macro": Spelling(texture.type_with(macro, kind), f"#define {macro} {texture.element}"),
        "named-dimension": Spelling(texture.type_with(texture.element, alias), f"const int {alias} = {kind};"),
    }
    return program.spell("type", texture.type, disguises)


def spell_storage(program: Program) -> str:
    macro = program.name("LOCAL")
    # With -rdc, a definition that two units include must be static.
    needs_static = program.layout.has_copies and program.is_relocatable
    disguises = {
        "static": Spelling("static "),
        "static-macro": Spelling(f"{macro} ", f"#define {macro} static"),
        "attribute": Spelling(f"static {UNUSED} "),
        "attribute-macro": Spelling(f"{macro} ", f"#define {macro} static {UNUSED}"),
    }
    if not needs_static:
        disguises["empty-macro"] = Spelling(f"{macro} ", f"#define {macro}")
        disguises["macro-by-build"] = Spelling(
            f"{macro} ", f"#ifdef OTHER_BUILD\n#define {macro} static\n#else\n#define {macro}\n#endif"
        )
    return program.spell("storage", "static " * needs_static, disguises)


def definition(program: Program, texture: Texture, type_: str) -> str:
    head, name, arguments = spell_storage(program) + type_, texture.name, texture.constructor_arguments()
    macro, spare, plain = program.name("DECLARE"), program.name("spare"), f"{head} {name}{arguments};"
    disguises = {
        "macro": Spelling(f"{macro}({name});", f"#define {macro}(id) {head} id{arguments}"),
        "whole-macro": Spelling(macro, f"#define {macro} {plain}"),
        "pasting-macro": Spelling(
            f"{macro}({name.removeprefix('tex')});", f"#define {macro}(id) {head} tex##id{arguments}"
        ),
        "list-macro": Spelling(
            f"#define {macro}_ONE(id) {head} id{arguments};\n{macro}({macro}_ONE)\n#undef {macro}_ONE",
            f"#define {macro}(each) each({spare}) each({name})",
        ),
        "branches": Spelling(f"#ifdef OTHER_BUILD\nstatic {type_} {name};\n#else\n{plain}\n#endif"),
        "two-declarators": Spelling(f"{head} {spare}, {name}{arguments};"),
        "attribute-before-name": Spelling(f"{head} {macro} {name}{arguments};", f"#define {macro} {UNUSED}"),
        "comments": Spelling(f"{head} // read-only\n    /* cached */ {name}{arguments};"),
        "visibility": Spelling(f"#pragma GCC visibility push(hidden)\n{plain}\n#pragma GCC visibility pop"),
    }
    return program.spell("declaration", plain, disguises)


def extern_pair(program: Program, texture: Texture, type_: str, is_global: bool) -> tuple[str, str]:
    """The text for the header, and any other text for the unit that owns the texture."""
    name, macro, spare = texture.name, program.name("GLOBAL"), program.name("spare")
    defined = f"{type_} {name}{texture.constructor_arguments()};"
    switch = f"#ifdef {owner_macro(program)}\n#define {macro}\n#else\n#define {macro} extern\n#endif"
    disguises = {
        "macro": (f"#define {macro} extern\n{macro} {type_} {name};", defined),
        "switched-macro": (f"{switch}\n{macro} {type_} {name};", ""),
        "switched-keyword": (f"#ifndef {owner_macro(program)}\nextern\n#endif\n{type_} {name};", ""),
        "branches": (f"#ifdef {owner_macro(program)}\n{defined}\n#else\nextern {type_} {name};\n#endif", ""),
        "two-declarators": (f"extern {type_} {name}, {spare};", f"{type_} {spare}, {name};"),
    }
    # Elsewhere, nvcc 11.8 generates host code that does not compile for these two.
    if program.is_relocatable and is_global:
        disguises["c-linkage"] = (f'extern "C" {type_} {name};', f'extern "C" {{\n{defined}\n}}')
    if program.is_relocatable:
        disguises["repeated"] = (f"extern {type_} {name};\nextern {type_} {name};", defined)
    return program.choose("extern", (f"extern {type_} {name};", defined), disguises, 1.5)


def scope(program: Program, texture: Texture) -> tuple[str, str, str]:
    """What opens it, what closes it, and the qualifier that a use then needs."""
    space, begin, end = program.name("space"), program.name("BEGIN"), program.name("END")
    opening, macros = f"namespace {space} {{\n", f"#define {begin} namespace {space} {{\n#define {end} }}\n"
    disguises = {
        "namespace": (opening, "\n}", f"{space}::"),
        "nested": (f"{opening}namespace detail {{\n", "\n}\n}", f"{space}::detail::"),
        "inline-namespace": (f"{opening}inline namespace v1 {{\n", "\n}\n}", f"{space}::"),
        "using-directive": (opening, f"\n}}\nusing namespace {space};", ""),
        "using-declaration": (opening, f"\n}}\nusing {space}::{texture.name};", ""),
        "namespace-alias": (opening, f"\n}}\nnamespace {space}_short = {space};", f"{space}_short::"),
        "namespace-macro": (f"{macros}{begin}\n", f"\n{end}", f"{space}::"),
    }
    if not program.layout.has_externs:
        namesake = f"namespace {space}_old {{\nstatic texture<int> {texture.name};\n}}\n"
        disguises["namesake"] = (namesake + opening, "\n}", f"{space}::")
        disguises["unnamed-namespace"] = ("namespace {\n", "\n}", "")
    return program.choose("scope", ("", "", ""), disguises)


def declare_member(program: Program, texture: Texture) -> None:
    # nvcc only accepts such a member if its type is dependent.
    holder, type_ = program.name("Holder"), texture.type_with("Texel", texture.shape.kind)
    program.add(
        Section.DECLARATIONS,
        f"template <class Texel> struct {holder} {{\n  static {type_} {texture.name};\n}};\n"
        f"template <class Texel> {type_} {holder}<Texel>::{texture.name};",
    )
    texture.spelled = f"{holder}<{texture.element}>::{texture.name}"
    texture.is_constructed_in_order = False


def declare(program: Program, texture: Texture) -> None:
    layout = program.layout
    if not layout.has_externs and not layout.has_copies and program.style("scope", ["static-member"], 0.15):
        declare_member(program, texture)
        return
    type_ = spell_type(program, texture)
    opening, closing, qualifier = scope(program, texture)
    if layout.has_externs:
        declared, defined = extern_pair(program, texture, type_, is_global=not opening)
        texture.is_constructed_in_order = not program.is_relocatable
        # Without -rdc, nvcc lets no unit see both, so the owner does not include the header.
        if defined or not program.is_relocatable:
            program.add(Section.DEFINITIONS, opening + (defined or declared) + closing)
    else:
        declared = definition(program, texture, type_)
    program.add(Section.DECLARATIONS, opening + declared + closing)

    spelled, macro = qualifier + texture.name, program.name("SOURCE")
    disguises = {
        "macro": Spelling(macro, f"#define {macro} {spelled}"),
        "lower-case-macro": Spelling(macro.lower(), f"#define {macro.lower()} {spelled}"),
        "pasted": Spelling(f"{macro}({texture.name.removeprefix('tex')})", f"#define {macro}(id) {qualifier}tex##id"),
    }
    if not layout.is_in_namespace:
        disguises["from-the-root"] = Spelling(f"::{spelled}")
    texture.spelled = program.spell("name", spelled, disguises, 0.6)
