"""The IR as compact text, so that tests can state what a lowering gives."""

from bigolens import ir


def show_type(type):
    args = f"<{', '.join(map(show_type, type.args))}>" if type.args else ""
    return type.name + args + "&" * type.by_reference


def typed(type):
    return f": {show_type(type)}" if type else ""


def show_all(nodes, separator="; "):
    return separator.join(map(show, nodes))


def show_function(function):
    params = [
        "*" * param.variadic + param.name + typed(param.type) + (f" = {show(param.default)}" if param.default else "")
        for param in function.params
    ]
    return f"{function.name}({', '.join(params)}){typed(function.returns)} {{{show_all(function.body)}}}"


def show(node):
    match node:
        case None:
            return "_"
        case ir.Const():
            return repr(node.value)
        case ir.Name():
            return node.id
        case ir.Attr():
            return f"{show(node.owner)}.{node.name}"
        case ir.Index():
            return f"{show(node.owner)}[{show(node.index)}]"
        case ir.Slice():
            return f"{show(node.owner)}[{show_all([node.lower, node.upper, node.step], ':')}]"
        case ir.Op():
            return f"({node.op} {show_all(node.args, ' ')})"
        case ir.Call():
            keywords = [f"{name}={show(value)}" for name, value in (node.keywords or {}).items()]
            return f"{show(node.callee)}({', '.join([*map(show, node.args), *keywords])})"
        case ir.New():
            return f"new {show_type(node.type)}({show_all(node.args, ', ')})"
        case ir.Literal():
            return f"{node.kind}[{show_all(node.items, ', ')}]"
        case ir.Spread():
            return f"*{show(node.value)}"
        case ir.Build():
            return f"{node.kind}{{{show_all(node.body)}}}"
        case ir.Lambda():
            return f"fn {show_function(node.function)}"
        case ir.Assign():
            return f"{show(node.target)}{typed(node.type)} {node.op or ''}={'post' * node.postfix} {show(node.value)}"
        case ir.If():
            otherwise = f" else {{{show_all(node.otherwise)}}}" if node.otherwise else ""
            return f"if {show(node.test)} {{{show_all(node.then)}}}{otherwise}"
        case ir.Loop():
            update = f" then {{{show_all(node.update)}}}" if node.update else ""
            return f"{'while' if node.test_first else 'do'} {show(node.test)} {{{show_all(node.body)}}}{update}"
        case ir.ForEach():
            source = f"{'keys' if node.over_keys else 'in'} {show(node.iterable)}"
            return f"for {show(node.target)}{typed(node.type)} {source} {{{show_all(node.body)}}}"
        case ir.Return():
            return f"{'raise' if node.raises else 'return'} {show(node.value)}"
        case ir.Jump():
            return ("break" if node.breaks else "continue") + (f" {node.outward}" if node.outward else "")
        case ir.Yield():
            return f"yield {show(node.value)}"
        case ir.Try():
            handlers = "".join(f" catch {{{show_all(handler)}}}" for handler in node.handlers)
            return f"try {{{show_all(node.body)}}}{handlers} finally {{{show_all(node.final)}}}"
        case ir.Opaque():
            return f"{'hidden' if node.hides_cost else 'opaque'}[{show_all(node.parts)}]"


def show_variable(variable):
    values = ", ".join(show(value) for value, _ in variable.assignments)
    return f"{variable.name}{typed(variable.type)} = [{values}]" + " reassigned" * variable.is_reassigned


def show_module(module):
    """One line for each import, variable, class and function."""
    lines = [f"import {alias} = {source} {name}" for alias, (source, name) in module.imports.items()]
    lines += [f"import * = {source}" for source in module.wildcard_imports]
    lines += [show_variable(found) for found in module.definitions.values() if isinstance(found, ir.Variable)]
    for owner in module.classes:
        lines.append(
            f"class {owner.qualified_name}({', '.join(map(show_type, owner.bases))}) {' '.join(owner.methods)}"
        )
        lines += [f"{owner.name}.{show_variable(field)}" for field in owner.fields.values()]
    lines += [show_function(function) for function in module.functions if not function.outer]
    return [line.rstrip() for line in [*lines, *([show_all(module.top_level.body)] if module.top_level.body else [])]]
