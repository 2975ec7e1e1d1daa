"""Loop conversion: `for` becomes `while` and `while` becomes `for`. A loop is left alone where that is unsafe."""

import re
from functools import lru_cache

from bigolens.languages.grammars import Syntax, parts
from bigolens_training.augmentation.syntax import Rewriter, descendants, parses

_FLAG_TYPES = {"java": "boolean", "cpp": "bool"}
_CLOSURES = {"arrow_function", "function_expression", "function_declaration", "method_definition", "class"}
_CLOSURES |= {"generator_function", "generator_function_declaration", "class_declaration"}
_FALLS_THROUGH = {"expression_statement", "local_variable_declaration", "enhanced_for_statement"}


def convert_loops(code: str, language: str) -> str | None:
    """None where there is no loop to convert."""
    if not parses(code, language):
        return None
    converted = Rewriter(code, language, _python if language == "python" else _c_like).result()
    return converted if converted != code and parses(converted, language) else None


def _python(source: Rewriter, loop: Syntax) -> str | None:
    if loop.type not in ("for_statement", "while_statement") or loop.children[0].type == "async":
        return None
    if _in_class_body(loop) or _rebound(source) & {"iter", "next"}:
        return None
    body, otherwise = loop.child_by_field_name("body"), loop.child_by_field_name("alternative")
    indent = source.between(loop.start_byte - loop.start_point.column, loop.start_byte)
    before_body = source.between(body.start_byte - body.start_point.column, body.start_byte)
    inner = indent + "    " if before_body.strip() else before_body
    if loop.type == "for_statement":
        header, first = _python_while(source, loop)
    else:
        test, name = source.original(loop.child_by_field_name("condition")), source.fresh("turn", loop)
        if not otherwise:
            header, first = [f"for {name} in iter(lambda: 0, 1):"], [f"if not ({test}): break"]
        elif re.search(r":=|\b(await|yield|super)\b", test):
            return None
        else:
            # `else` runs only when the iterator ends, so the test has to move into it.
            header, first = [f"for {name} in iter(lambda: not ({test}), True):"], []
    lines = [f"\n{indent}".join(header), *(inner + line for line in [*first, source.text(body)])]
    return "\n".join([*lines, *([indent + source.text(otherwise)] if otherwise else [])])


def _python_while(source: Rewriter, loop: Syntax) -> tuple[list[str], list[str]]:
    """The lines up to the header, and those that open the body. Stepping comes first, so `continue` needs no care."""
    target, items = source.original(loop.child_by_field_name("left")), loop.child_by_field_name("right")
    cursor, last = source.fresh("cursor", loop), source.fresh("last", loop)
    if bounds := _range_arguments(source, items):
        start, stop, step = bounds
        header = [f"{cursor} = {start}", f"{last} = {stop}", f"while {cursor} {'>' if step < 0 else '<'} {last}:"]
        return header, [f"{target} = {cursor}", f"{cursor} {'-' if step < 0 else '+'}= {abs(step)}"]
    advance = f"while ({last} := next({cursor}, {cursor})) is not {cursor}:"
    return [f"{cursor} = iter(({source.original(items)}))", advance], [f"{target} = {last}"]


def _range_arguments(source: Rewriter, call: Syntax) -> tuple[str, str, int] | None:
    if call.type != "call" or call.child_by_field_name("function").text != b"range" or "range" in _rebound(source):
        return None
    arguments = parts(call.child_by_field_name("arguments"))
    if any(each.type in ("list_splat", "keyword_argument", "for_in_clause") for each in arguments):
        return None
    match [f"({text})" if "\n" in text or ":=" in text else text for text in map(source.original, arguments)]:
        case [stop]:
            return "0", stop, 1
        case [start, stop]:
            return start, stop, 1
        case [start, stop, step] if re.fullmatch(r"-?[1-9][0-9]*", step):
            return start, stop, int(step)
    return None


def _in_class_body(node: Syntax) -> bool:
    while node and node.type not in ("function_definition", "class_definition"):
        node = node.parent
    return bool(node) and node.type == "class_definition"


@lru_cache(maxsize=1)
def _rebound(source: Rewriter) -> set[str]:
    """The names that the file uses as more than a callee, an attribute or a type."""
    return {
        source.original(node)
        for node in descendants(source.root)
        if node.type == "identifier"
        and node.parent.type not in ("call", "type")
        and node != node.parent.child_by_field_name("attribute")
    }


def _c_like(source: Rewriter, node: Syntax) -> str | None:
    if node.type == "while_statement":
        return _while_as_for(source, node)
    # A label has to stay on the loop itself for `continue label` to work.
    labels_loops = source.language != "cpp"
    loop = parts(node)[-1] if labels_loops and node.type == "labeled_statement" else node
    if loop.type != "for_statement" or (labels_loops and node.parent.type == "labeled_statement"):
        return None
    return _for_as_while(source, loop, label=source.between(node.start_byte, loop.start_byte))


def _while_as_for(source: Rewriter, loop: Syntax) -> str | None:
    condition, body = loop.child_by_field_name("condition"), loop.child_by_field_name("body")
    declares = any(each.type in ("declaration", "init_statement") for each in condition.children)
    return None if declares else f"for (; {source.original(condition)[1:-1]}; ) {source.text(body)}"


def _for_as_while(source: Rewriter, loop: Syntax, label: str) -> str | None:
    start = loop.children_by_field_name("init") or loop.children_by_field_name("initializer")
    steps = loop.children_by_field_name("update") or loop.children_by_field_name("increment")
    condition, body = loop.child_by_field_name("condition"), loop.child_by_field_name("body")
    inside = {each.type for each in descendants(loop)}
    if any(each.type == "lexical_declaration" for each in start) and inside & _CLOSURES:
        return None  # each pass has its own `let` variables, and a closure would notice
    opening, step = ("".join(f"{source.original(each).rstrip(';')}; " for each in part) for part in (start, steps))
    test = (source.original(condition).rstrip(";") if condition else "") or "true"
    last = parts(body)[-1] if body.type == "block" and parts(body) else body
    if "continue_statement" not in inside and (source.language != "java" or _falls_through(last)):
        return f"{{ {opening}{label}while ({test}) {{ {source.text(body)}\n{step}}} }}"
    # Stepping at the top of the next pass is right whichever way the body ends.
    started = source.fresh("started", loop)
    leave = "" if test == "true" else f"if (!({test})) break; "
    return (
        f"{{ {opening}{_FLAG_TYPES.get(source.language, 'let')} {started} = false; {label}while (true) "
        f"{{ if ({started}) {{ {step}}} {started} = true; {leave}{source.text(body)}\n}} }}"
    )


def _falls_through(statement: Syntax) -> bool:
    """Java refuses a statement that cannot be reached."""
    if statement.type == "if_statement":
        return not statement.child_by_field_name("alternative")
    if statement.type in ("for_statement", "while_statement"):
        test = statement.child_by_field_name("condition")
        return bool(test and re.search(rb"[<>]|!=", test.text))
    return statement.type in _FALLS_THROUGH
