"""Small changes to a Python solution that may change its cost."""

import ast
from collections.abc import Iterator
from copy import deepcopy

_LEAVING = (ast.Continue, ast.Break, ast.Return)


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Each with what was changed."""
    original = ast.parse(source)
    for position, node in enumerate(ast.walk(original)):
        if change := _mutate(deepcopy(node)):
            tree = deepcopy(original)
            _mutate(list(ast.walk(tree))[position])
            yield f"{change} on line {node.lineno}", ast.unparse(tree)


def _mutate(node: ast.AST) -> str | None:
    match node:
        case ast.If(body=[last], orelse=[]) if isinstance(last, _LEAVING):
            node.test = ast.Constant(False)
            node.body = [ast.Pass()]
            return "guard dropped"
        case ast.If(test=ast.UnaryOp(op=ast.Not()) | ast.Compare(ops=[ast.NotIn()]), orelse=[]):
            node.test = ast.Constant(True)
            return "test dropped"
        case ast.FunctionDef(decorator_list=[_, *_]):
            node.decorator_list = []
            return "memo dropped"
        case ast.Compare(left=ast.Tuple(elts=[_, _, *_]), ops=[ast.In() | ast.NotIn()]):
            node.left.elts.pop()
            return "key shortened"
        case (
            ast.BinOp(op=ast.FloorDiv() | ast.RShift(), right=ast.Constant())
            | ast.AugAssign(op=ast.FloorDiv() | ast.RShift(), value=ast.Constant())
        ):
            node.op = ast.Sub()
            return "division made a step"
        case ast.While(test=ast.BoolOp(op=ast.And())):
            node.test = node.test.values[0]
            return "condition shortened"
    return None
