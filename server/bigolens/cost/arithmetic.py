"""Operators on numbers, text and collections."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.algebra import exponential, minimum, total
from bigolens.bounds.exact import UNITY, ZERO, Poly, constant, from_bound
from bigolens.cost import conditions, memory
from bigolens.cost.progress import divide
from bigolens.cost.state import Run
from bigolens.cost.values import Value
from bigolens.library import COLLECTIONS, SETS

COMPARISONS = frozenset(("<", "<=", ">", ">=", "==", "!="))
_TEXT = ("string", "builder")


def binary(run: Run, op: str, left: Value, right: Value, node: ir.Node) -> Value:
    if op in COMPARISONS:
        return _compare(run, op, left, right, node)
    if left.kind in COLLECTIONS or right.kind in COLLECTIONS:
        found = _on_collections(run, op, left, right, node)
        if found is not None:
            return found
    if op == "+" and None is left.kind is right.kind and (left.is_sized or right.is_sized):
        return concatenate(run, [left, right], node)
    result = run.scalar(_on_numbers(run, op, memory.number(run, left), memory.number(run, right), node))
    result.origins = left.origins | right.origins if left.origins and right.origins else left.origins or right.origins
    if op == "/":
        result.divisor = right.number
    elif op == "*" and result.number and (left.divisor == right.number or right.divisor == left.number):
        # Multiplying a quotient back leaves the remainder out.
        result.number -= run.local(left.divisor or right.divisor or UNITY, "remainder").poly
    if left.kind == "cursor" and right.kind != "cursor":
        result.kind, result.over = "cursor", left.pointee
    elif op == "+" and left.kind != "number" and right.kind != "number":
        # It may be text or a list after all.
        result.kind, result.is_piece = None, left.is_piece or right.is_piece
        if left.role == "head" or not (left.is_piece and right.is_piece):
            result.size = memory.size(run, left) + memory.size(run, right)
    return result


def _on_numbers(run: Run, op: str, left: Poly, right: Poly, node: ir.Node) -> Poly:
    if op == "+":
        return left + right
    if op == "-":
        return left - right
    if op == "*":
        return left * right
    if op == "/":
        is_plain = len(right.varying.terms) < 2 and not right.varying.is_negative
        return divide(left, right if is_plain else run.local(right).poly)
    if op == "%":
        for scope in run.open_scopes():
            scope.tests_parity |= right.constant == 2
            scope.tests_remainder = True
        return run.local(right, "remainder").poly
    if op == "**":
        return power(run, left, right)
    if op in ("<<", ">>"):
        factor = power(run, constant(2), right)
        return left * factor if op == "<<" else divide(left, factor)
    if op == "&":
        return _bitwise_and(run, left, right)
    is_even = bool(left.varying.terms) and all(coefficient % 2 == 0 for coefficient in left.terms.values())
    if op == "|" and (not right.terms or (right.constant == 1 and is_even)):
        return left + right
    if op == "^" and any(local.role == "lowest_bit" for local in run.symbols.within(right)):
        return left - right
    return run.local(lambda: left.magnitude() + right.magnitude(), "bits").poly


def _bitwise_and(run: Run, left: Poly, right: Poly) -> Poly:
    if not (left + right).terms:
        return run.local(left.magnitude(), "lowest_bit").poly
    if (left - right).constant in (1, -1) and left.constant is None:
        whole = left if (left - right).constant == 1 else right
        return whole - run.local(UNITY, "lowest_bit").poly
    if 1 in (left.constant, right.constant):
        for scope in run.open_scopes():
            scope.tests_parity = scope.tests_remainder = True
    if left.constant is not None or right.constant is not None:
        return run.local(UNITY).poly
    return run.local(left if not left.is_negative and left.offset < 0 else right if right.offset < 0 else left).poly


def power(run: Run, base: Poly, exponent: Poly) -> Poly:
    fixed_base, fixed = base.constant, exponent.constant
    if fixed is None:
        moving = {local.born for local in run.symbols.within(exponent)} if fixed_base else ()
        for scope in run.open_scopes():
            scope.shifts_by_position |= scope.born in moving
        raised = exponential(base.magnitude() if fixed_base is None else abs(fixed_base), run.symbols.bound(exponent))
        # 2ⁿ⁻¹ is half of 2ⁿ, so that the two do not cancel.
        return from_bound(raised).scaled(min(abs(fixed_base or 1), 16) ** max(-4, min(exponent.offset, 4)))
    if fixed_base is not None:
        return constant(abs(fixed_base) ** min(fixed, 64) if 0 < abs(fixed_base) < 1e4 and fixed > -64 else fixed_base)
    if fixed == 2:
        return base * base
    return from_bound(run.symbols.bound(base) ** fixed) if 0 < fixed <= 16 else UNITY


def _compare(run: Run, op: str, left: Value, right: Value, node: ir.Node) -> Value:
    has_contents = all(
        side.kind in COLLECTIONS and side.kind != "array" and not side.is_piece for side in (left, right)
    )
    if has_contents and run.frame.library.compares_contents and not (_is_token(run, left) or _is_token(run, right)):
        shorter = minimum(*(run.symbols.bound(memory.size(run, side)) for side in (left, right)))
        run.charge(run.step("operation", "equals", node, "`{}` compares item by item", node, shorter), left)
    if op in ("==", "!="):
        differ = conditions.truth(run, "!=", left, right)
        return differ if op == "!=" else conditions.truth(run, "not", differ)
    less = conditions.truth(run, "<", *((left, right) if op in ("<", ">=") else (right, left)))
    return less if op in ("<", ">") else conditions.truth(run, "not", less)


def _is_token(run: Run, value: Value) -> bool:
    """Whether it was read in this pass of a loop, as one item of the input."""
    return value.is_read and value.role == "input" and value.born >= run.scope.born > 0


def _on_collections(run: Run, op: str, left: Value, right: Value, node: ir.Node) -> Value | None:
    if "table" in (left.kind, right.kind):
        table = left if left.kind == "table" else right
        return _built(run, node, "table", memory.length(run, table), [table], "`{}` works on every item")
    if op in ("+", "-") and left.kind == "array" and run.frame.library.copies_values:
        moved = cursor(run, left, memory.number(run, right))
        moved.size = memory.size(run, left) - memory.number(run, right)
        return moved
    if op == "+":
        return concatenate(run, [left, right], node)
    if op == "%" and left.kind == "string":
        return concatenate(run, [left, *(right.items or (right,))], node, is_format=True)
    if op == "*":
        collection, times = (left, right) if left.kind in COLLECTIONS else (right, left)
        size = memory.size(run, collection) * memory.number(run, times)
        return _built(run, node, collection.kind, size, [collection], "`{}` fills a new sequence")
    if op in ("|", "&", "-", "^") and (left.kind in SETS or right.kind in SETS or left.kind == "map"):
        size = memory.length(run, left) + (memory.length(run, right) if op in ("|", "^") else ZERO)
        return _built(run, node, left.kind or right.kind, size, [left, right], "`{}` builds a new set")
    return None


def cursor(run: Run, collection: Value, position: Poly) -> Value:
    value = run.scalar(position)
    value.kind, value.over = "cursor", collection
    return value


def digits(run: Run, number: Value) -> Poly:
    return run.local(lambda: memory.number(run, number).magnitude().log()).poly


def _text_size(run: Run, value: Value) -> Poly:
    if (value.is_piece and value.role != "head") or value.kind not in (*COLLECTIONS, None):
        return UNITY
    return memory.size(run, value) if value.kind is not None or value.role in ("head", "any") else UNITY


def concatenate(run: Run, parts: list[Value], node: ir.Node, is_format: bool = False, in_place: bool = False) -> Value:
    """`in_place` says that the first part is extended, not copied."""
    is_text = is_format or any(part.kind in _TEXT for part in parts)
    kind = "string" if is_text else next(part.kind for part in parts if part.kind in COLLECTIONS or part.is_sized)

    def size_of(part: Value) -> Poly:
        if not is_text:
            return memory.length(run, part)
        # A name or label that is put into each line of a loop's output is not what grows.
        is_label = part.role == "input" and (is_format or run.scope.parent is not None)
        is_filled_in = is_label or (is_format and part.kind not in _TEXT)
        return UNITY if is_filled_in else _text_size(run, part)

    sizes = [size_of(part) for part in parts]
    whole = sum(sizes, ZERO)
    if is_text and whole.constant is not None and any(part.literal is None for part in parts):
        lengths = (
            digits(run, part) if part.kind == "number" else memory.size(run, part)
            for part in parts
            if part.is_piece or part.kind == "number"
        )
        result = run.new("string")
        result.size, result.is_piece = sum(lengths, whole), True
        result.origins = frozenset().union(*(part.origins for part in parts))
        return result
    if in_place or (is_text and run.frame.library.joins_text_lazily):
        result = _built(run, node, kind, whole, parts, "", ZERO)
        added = total(map(run.symbols.bound, sizes[1:] if in_place else ()))
        run.charge(run.step("operation", "extend", node, "`{}` appends", node, added), parts[-1])
        return result
    return _built(run, node, kind, whole, parts, "`{}` copies both sides")


def _built(
    run: Run, node: ir.Node, kind: str | None, size: Poly, parts: list[Value], text: str, cost: Poly | None = None
) -> Value:
    result = run.new(kind, size)
    result.origins = frozenset().union(*(part.origins for part in parts))
    if kind not in _TEXT:
        result.element = memory.among("any", run.clock, [memory.element(run, part) for part in parts])
        pools = [memory.size(run, part.held) for part in parts if part.held is not None]
        if pools:
            memory.held(run, result).size = sum(pools, ZERO)
    run.summary.operations[node] = ("concat", kind)
    subject = next((part for part in parts if part.role == "head"), parts[0])
    run.charge(run.step("operation", "concat", node, text, node, run.symbols.bound(cost or size)), subject)
    return result
