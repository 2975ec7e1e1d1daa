"""Runs a generated program and counts its operations. It shares no code or data with the analysis.

Each place in the program has its own count, so a costly term shows even beside a larger, slower-growing one.
"""

import ast
import math
import sys
from collections import Counter, deque
from types import SimpleNamespace
from typing import NamedTuple

_ENOUGH_OPERATIONS = 60_000
_LARGEST = 4096
_MOST_PER_DOUBLING = 40
"""More than any polynomial that the generator writes."""
_SCANS = {"sum", "max", "list", "set", "deque", "heapify"}
_HALVINGS = {"heappush", "heappop", "bisect_left"}


class Measurement(NamedTuple):
    """Between the sizes `small` and `large`, the fastest-growing count grew like n to the power `slope`."""

    small: int
    large: int
    slope: float

    def agrees_with(self, is_exponential, degree, logs):
        """To within half a logarithmic factor, which is as close as two growths come."""
        if is_exponential or self.slope == math.inf:
            return is_exponential and self.slope == math.inf
        one_log = math.log(math.log(self.large) / math.log(self.small)) / math.log(self.large / self.small)
        return abs(self.slope - degree - logs * one_log) < one_log / 2


class _Exploded(Exception):
    pass


def inputs(size):
    """Rising and falling lists: every generated form has its worst case on one of them."""
    head = None
    for _ in range(size):
        head = SimpleNamespace(next=head)
    graph = [[(vertex + 1) % size, vertex // 2] for vertex in range(size)]
    return [(list(values), list(values), size, graph, head) for values in (range(size), range(size)[::-1])]


def measure(source):
    code = compile(ast.fix_missing_locations(_Instrument().visit(ast.parse(source))), "generated", "exec")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 5 * _LARGEST))
    size, counts, effort = 8, {}, _ENOUGH_OPERATIONS
    try:
        while size <= 64 or (size <= _LARGEST and effort < _ENOUGH_OPERATIONS):
            meters = [_Meter(_MOST_PER_DOUBLING * max(effort, 1000)).run(code, each) for each in inputs(size)]
            counts[size] = meters[0].counts | meters[1].counts
            effort = max(meter.steps for meter in meters)
            size *= 2
    except _Exploded:
        return Measurement(size // 2, size, math.inf)
    large = size // 2
    small = large // 4 if large >= 512 else large // 2
    ratios = [count / counts[small][place] for place, count in counts[large].items() if counts[small][place]]
    return Measurement(small, large, math.log(max(ratios)) / math.log(large / small))


class _Meter:
    """Library calls are charged by the type and size that their operands have at run time."""

    def __init__(self, most_steps):
        self.counts, self.steps, self._most_steps = Counter(), 0, most_steps

    def run(self, code, arguments):
        names = {"_meter": self}
        exec(code, names)
        names["run"](*arguments)
        return self

    def tick(self, place, amount=1):
        self.counts[place] += amount
        self.steps += 1 + amount // 50  # what runs in C takes little of our time
        if self.steps > self._most_steps:
            raise _Exploded
        return True

    def made(self, place, value):
        if isinstance(value, list):
            self.tick(place, len(value))
        return value

    def searched(self, place, container):
        if isinstance(container, list | deque):
            self.tick(place, len(container))
        return container

    def call(self, place, function, *arguments, **keywords):
        name, owner = function.__name__, getattr(function, "__self__", None)
        size = len(arguments[0]) if arguments and hasattr(arguments[0], "__len__") else 0
        if isinstance(owner, list) and (name in ("count", "insert") or (name == "pop" and arguments == (0,))):
            self.tick(place, len(owner))
        elif name in _SCANS:
            self.tick(place, size)
        elif name in _HALVINGS or name == "sorted":
            self.tick(place, math.log2(size + 1) * (size if name == "sorted" else 1))
        return function(*arguments, **keywords)


class _Instrument(ast.NodeTransformer):
    def __init__(self):
        self._places = 0

    def _metered(self, method, *arguments, keywords=()):
        self._places += 1
        function = ast.Attribute(ast.Name("_meter", ast.Load()), method, ast.Load())
        return ast.Call(function, [ast.Constant(self._places), *arguments], list(keywords))

    def visit(self, node):
        self.generic_visit(node)
        match node:
            case ast.For() | ast.While() | ast.FunctionDef():
                node.body.insert(0, ast.Expr(self._metered("tick")))
            case ast.comprehension():
                node.ifs.insert(0, self._metered("tick"))
            case ast.Compare(ops=[ast.In() | ast.NotIn()]):
                node.comparators[0] = self._metered("searched", node.comparators[0])
            case ast.Subscript(slice=ast.Slice()) | ast.BinOp(op=ast.Add() | ast.Mult()):
                return self._metered("made", node)
            # The program's own functions are called directly, which keeps deep recursion off the C stack.
            case (
                ast.Call(func=ast.Attribute())
                | ast.Call(func=ast.Name("sum" | "max" | "list" | "set" | "deque" | "sorted"))
            ):
                return self._metered("call", node.func, *node.args, keywords=node.keywords)
        return node
