"""A function's declaration as it is written, for code that must call it. The IR keeps only the last name of a type."""

from typing import NamedTuple

from bigolens import ir
from bigolens.languages.document import parse
from bigolens.languages.grammars import Syntax, parts


class Declaration(NamedTuple):
    parameters: list[str]
    """Those without a default."""
    namespaces: list[str]
    """Around it, each by its full name."""
    type_parameters: list[str]
    is_in_template: bool
    """Whether its class is a template."""


def declaration_of(function: ir.Function) -> Declaration:
    source = function.module.source
    node = parse(function.module, source).root.descendant_for_byte_range(function.name_start, function.name_end)
    around: list[Syntax] = []
    while node := node.parent:
        around.append(node)

    def text(part: Syntax) -> str:
        return source[part.start_byte : part.end_byte].decode(errors="replace")

    declarator = next((each for each in around if each.type == "function_declarator"), None)
    listed = parts(declarator.child_by_field_name("parameters")) if declarator else []
    named = [each.child_by_field_name("name") for each in reversed(around) if each.type == "namespace_definition"]
    names = [text(each) for each in named if each]
    templates = [each for each in around if each.type == "template_declaration"]
    declared = [part for each in templates for part in parts(each.child_by_field_name("parameters"))]
    return Declaration(
        [text(each) for each in listed if each.type == "parameter_declaration"],
        ["::".join(names[: count + 1]) for count in range(len(names))],
        [text(parts(each)[0]) for each in declared if "type_parameter" in each.type and parts(each)],
        any(part.type in ("class_specifier", "struct_specifier") for each in templates for part in parts(each)),
    )
