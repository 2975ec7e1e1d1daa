"""Rewrites a module so that it tells a meter what it does. Each place in the code has a number of its own."""

from __future__ import annotations

import ast
from typing import Any

from .counting import PREFIX, Meter

_CONSTANT_CALLS = frozenset(("len", "range", "append", "add", "get", "abs", "ord", "chr", "isinstance", "super"))
_MAY_MAKE = (ast.Add, ast.Mult, ast.Mod, ast.BitOr, ast.BitAnd, ast.Sub, ast.BitXor, ast.MatMult)
_COMPARISONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_ANNOTATIONS = ("annotation", "returns", "pattern")


class Instrument(ast.NodeTransformer):
    def __init__(self, meter: Meter, path: str) -> None:
        self._meter, self._path = meter, path

    def _metered(self, method: str, at: Any, *arguments: ast.expr) -> ast.Call:
        self._meter.places.append((self._path, at.lineno))
        place = ast.Constant(len(self._meter.places) - 1)
        call = ast.Call(ast.Name(PREFIX + method, ast.Load()), [place, *arguments], [])
        for node in (call, call.func, *call.args):
            if not hasattr(node, "lineno"):
                ast.copy_location(node, at)
        return call

    def _statement(self, method: str, at: Any, *arguments: ast.expr) -> ast.stmt:
        return ast.copy_location(ast.Expr(self._metered(method, at, *arguments)), at)

    def generic_visit(self, node: ast.AST) -> Any:
        kept = {name: getattr(node, name) for name in _ANNOTATIONS if hasattr(node, name)}
        for name in kept:
            setattr(node, name, None)
        super().generic_visit(node)
        for name, value in kept.items():
            setattr(node, name, value)
        return node

    def _loop(self, node: Any) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, self._statement("tick", node))
        return node  # type: ignore[no-any-return]

    visit_For = visit_AsyncFor = visit_While = _loop

    def _function(self, node: Any) -> ast.AST:
        docstring = node.body[: ast.get_docstring(node, clean=False) is not None]
        self.generic_visit(node)
        body = node.body[len(docstring) :] or [ast.copy_location(ast.Pass(), node)]
        guarded = ast.copy_location(ast.Try(body, [], [], [self._statement("leave", node)]), node)
        node.body = [*docstring, self._statement("enter", node), guarded]
        return node  # type: ignore[no-any-return]

    visit_FunctionDef = visit_AsyncFunctionDef = _function

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.generic_visit(node)
        node.body = ast.copy_location(ast.BoolOp(ast.And(), [self._metered("tick", node), node.body]), node)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.ifs.insert(0, self._metered("tick", node.iter))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """The callee is swapped for one that counts, so the user's own functions are still called directly."""
        self.generic_visit(node)
        name = node.func.id if isinstance(node.func, ast.Name) else getattr(node.func, "attr", None)
        if name not in _CONSTANT_CALLS or (name == "add" and len(node.args) != 1):
            node.func = self._metered("callee", node, node.func)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        op, operands = node.ops[0], (node.left, node.comparators[0])
        if len(node.ops) > 1:
            return node
        if isinstance(op, (ast.In, ast.NotIn)):
            return self._metered("contains", node, *operands, ast.Constant(isinstance(op, ast.NotIn)))
        if type(op) in _COMPARISONS and not any(map(_is_scalar, operands)):
            return self._metered("compare", node, *operands, ast.Constant(_COMPARISONS[type(op)]))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        has_number = _is_scalar(node.left) or _is_scalar(node.right)
        self.generic_visit(node)
        is_arithmetic = has_number and not isinstance(node.op, ast.Mult)
        return self._metered("made", node, node) if isinstance(node.op, _MAY_MAKE) and not is_arithmetic else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        is_slice = isinstance(node.slice, ast.Slice)
        if isinstance(node.ctx, ast.Load):
            return self._metered("made", node, node) if is_slice else node
        if is_slice or isinstance(node.ctx, ast.Del):
            node.value = self._metered("shifting", node, node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        target, value = node.targets[0], node.value
        if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add) and _is_same_name(target, value.left):
            node.value = self._metered("extended", node, value.left, self.visit(value.right))
            return node
        self.generic_visit(node)
        if any(isinstance(each, ast.Starred) for each in getattr(target, "elts", ())):
            node.value = self._metered("made", node, node.value)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, _MAY_MAKE) and not _is_scalar(node.value):
            node.value = self._metered("made", node, node.value)
        return node

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = self._metered("consumed", node, node.value)
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        self.generic_visit(node)
        return self._metered("made", node, node) if None in node.keys else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                part.value = self.visit(part.value)
        return self._metered("made", node, node)

    def visit_YieldFrom(self, node: ast.YieldFrom) -> ast.AST:
        self.generic_visit(node)
        node.value = self._metered("passed_up", node, node.value)
        return node


def _is_scalar(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id == "len"
    return isinstance(node, ast.Constant) and not isinstance(node.value, (str, bytes))


def _is_same_name(first: ast.expr, second: ast.expr) -> bool:
    return isinstance(first, ast.Name) and isinstance(second, ast.Name) and first.id == second.id
