"""Operators on two numbers, texts or collections."""

from __future__ import annotations

from functools import partial

from bigolens import ir
from bigolens.bounds.algebra import exponential, total
from bigolens.bounds.exact import UNITY, ZERO, Poly, constant, from_bound
from bigolens.cost.domain import activity, elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.symbols import Meaning
from bigolens.cost.domain.values import Role, Value, origins_of
from bigolens.cost.evaluate.operations import contents, tables
from bigolens.library import COLLECTIONS, SETS, TEXTS

_COMPARISONS = frozenset(("<", "<=", ">", ">=", "==", "!="))
_ON_COLLECTIONS_TOO = frozenset(("*", "|", "&", "^", "-"))


def binary(run: Run, op: str, left: Value, right: Value, node: ir.Node) -> Value:
    if "table" in (left.kind, right.kind) and not (left.is_null or right.is_null):
        return tables.operator(run, op, [left, right], node)
    if op in _COMPARISONS:
        return _compare(run, op, left, right, node)
    has_collection = left.kind in COLLECTIONS or right.kind in COLLECTIONS
    if has_collection and (found := _on_collections(run, op, left, right, node)) is not None:
        return found
    if op == "+" and left.kind is None and right.kind is None and (left.is_sized or right.is_sized):
        return concatenate(run, [left, right], node)
    result = _on_scalars(run, op, left, right)
    if left.kind == "cursor" and right.kind != "cursor":
        result.kind, result.over = "cursor", left.pointee
    elif op == "+" and left.kind != "number" and right.kind != "number":
        _allow_for_sequences(run, result, left, right)
    elif op in _ON_COLLECTIONS_TOO and None in (left.kind, right.kind):
        result.find_size = partial(_size_as_collection, run, op, left, right)
    return result


def _size_as_collection(run: Run, op: str, left: Value, right: Value) -> Poly:
    """An untyped `items * 2` or `seen - done` is free as arithmetic, but a loop over it is as long as its parts."""
    if op == "*":
        items, times = (left, right) if left.kind is None else (right, left)
        return measures.size(run, items) * measures.number(run, times)
    if "number" in (left.kind, right.kind):
        return UNITY
    return measures.size(run, left) + (measures.size(run, right) if op in ("|", "^") else ZERO)


def _on_scalars(run: Run, op: str, left: Value, right: Value) -> Value:
    amount = _on_numbers(run, op, measures.number(run, left), measures.number(run, right))
    if op == "*" and (left.divisor == right.number or right.divisor == left.number):
        # Multiplying a quotient back leaves the remainder out.
        amount -= run.local(left.divisor or right.divisor or UNITY, Meaning.REMAINDER).poly
    result = run.scalar(amount)
    result.origins = left.origins | right.origins if left.origins and right.origins else left.origins or right.origins
    if op == "/":
        result.divisor = right.number
    return result


def _allow_for_sequences(run: Run, result: Value, left: Value, right: Value) -> None:
    """The sum of two values that are not known to be numbers may be text or a list."""
    result.kind, result.is_unit_size = None, left.is_unit_size or right.is_unit_size
    if left.role is Role.HEAD or not (left.is_unit_size and right.is_unit_size):
        result.size = measures.size(run, left) + measures.size(run, right)


def _on_numbers(run: Run, op: str, left: Poly, right: Poly) -> Poly:
    if op == "+":
        return left + right
    if op == "-":
        return left - right
    if op == "*":
        return left * right
    if op == "/":
        is_plain = len(right.varying.terms) < 2 and not right.varying.is_negative
        return left.divided_by(right if is_plain else run.local(right).poly)
    if op == "%":
        activity.note_modulus(run, left, right)
        return run.local(right, Meaning.REMAINDER).poly
    if op == "**":
        return power(run, left, right)
    return _on_bits(run, op, left, right)


def _on_bits(run: Run, op: str, left: Poly, right: Poly) -> Poly:
    if op in ("<<", ">>"):
        factor = power(run, constant(2), right)
        return left * factor if op == "<<" else left.divided_by(factor)
    if op == "&":
        return _bitwise_and(run, left, right)
    is_even = bool(left.varying.terms) and all(coefficient % 2 == 0 for coefficient in left.terms.values())
    if op == "|" and (not right.terms or (right.constant == 1 and is_even)):
        return left + right
    if op == "^" and run.symbols.involves(right, Meaning.LOWEST_BIT):
        return left - right
    return run.local(lambda: left.magnitude() + right.magnitude(), Meaning.BITS).poly


def _bitwise_and(run: Run, left: Poly, right: Poly) -> Poly:
    if not (left + right).terms:
        # x & -x
        return run.local(left.magnitude(), Meaning.LOWEST_BIT).poly
    difference = (left - right).constant
    if difference in (1, -1) and left.constant is None:
        # x & (x - 1)
        return (left if difference == 1 else right) - run.local(UNITY, Meaning.LOWEST_BIT).poly
    if 1 in (left.constant, right.constant):
        activity.note_modulus(run, left if right.constant == 1 else right, constant(2))
    if left.constant is not None or right.constant is not None:
        return run.local(UNITY).poly
    # It is at most either side, and a side with something taken off it shows progress.
    is_left_lowered = left.offset < 0 and not left.is_negative
    return run.local(right if right.offset < 0 and not is_left_lowered else left).poly


def power(run: Run, base: Poly, exponent: Poly) -> Poly:
    choices = [one.constant for one in run.symbols.outcomes(exponent, 0)] if exponent.constant is None else []
    if choices and None not in choices:
        exponent = constant(max(filter(None, choices), default=0))
    fixed_base, fixed = base.constant, exponent.constant
    if fixed is None:
        if fixed_base:
            for scope in run.scope.nest:
                scope.activity.exponents.append(exponent)
        raised = exponential(base.magnitude() if fixed_base is None else abs(fixed_base), run.symbols.bound(exponent))
        # 2ⁿ⁻¹ is half of 2ⁿ, so that the two do not cancel.
        return from_bound(raised).scaled(min(abs(fixed_base or 1), 16) ** max(-4, min(exponent.offset, 4)))
    if fixed_base is not None:
        return constant(abs(fixed_base) ** min(fixed, 64) if 0 < abs(fixed_base) < 1e4 and fixed > -64 else fixed_base)
    if fixed == 2:
        return base * base
    return from_bound(run.symbols.bound(base) ** fixed) if 0 < fixed <= 16 else UNITY


def _compare(run: Run, op: str, left: Value, right: Value, node: ir.Node) -> Value:
    if _has_contents(run, left) and _has_contents(run, right) and run.library.compares_contents:
        run.charge("equals", node, "`{}` compares item by item", node, contents.shorter(run, left, right), left)
    if op in ("==", "!="):
        differ = run.truth("!=", left, right)
        return differ if op == "!=" else run.truth("not", differ)
    less = run.truth("<", left, right) if op in ("<", ">=") else run.truth("<", right, left)
    return less if op in ("<", ">") else run.truth("not", less)


def _has_contents(run: Run, value: Value) -> bool:
    if value.kind not in COLLECTIONS or value.kind == "array" or value.is_unit_size:
        return False
    is_token_of_this_pass = value.is_from_input and value.role is Role.INPUT and value.born >= run.scope.born > 0
    return not is_token_of_this_pass


def _on_collections(run: Run, op: str, left: Value, right: Value, node: ir.Node) -> Value | None:
    if op in ("+", "-") and left.kind == "array" and run.library.copies_values:
        pointer = run.cursor(left, measures.number(run, right))
        pointer.size = measures.size(run, left) - measures.number(run, right)
        return pointer
    if op == "+":
        return concatenate(run, [left, right], node)
    if op == "%" and left.kind == "string":
        return concatenate(run, [left, *(right.items or (right,))], node, is_format=True)
    if op == "*":
        collection, times = (left, right) if left.kind in COLLECTIONS else (right, left)
        size = measures.size(run, collection) * measures.number(run, times)
        return _built(run, node, collection.kind, size, [collection], "`{}` fills a new sequence")
    if op in ("|", "&", "-", "^") and (left.kind in SETS or right.kind in SETS or left.kind == "map"):
        size = measures.metered_size(run, left) + (measures.metered_size(run, right) if op in ("|", "^") else ZERO)
        if op == "&" and left.kind in SETS and right.kind in SETS:
            size = contents.shorter(run, left, right)
        return _built(run, node, left.kind or right.kind, size, [left, right], "`{}` builds a new set")
    return None


def digits(run: Run, number: Value) -> Poly:
    return run.local(lambda: measures.number(run, number).magnitude().log()).poly


def concatenate(run: Run, parts: list[Value], node: ir.Node, is_format: bool = False, in_place: bool = False) -> Value:
    """`in_place` says that the first part is extended, not copied."""
    is_text = is_format or any(part.kind in TEXTS for part in parts)
    kind = "string" if is_text else next(part.kind for part in parts if part.kind in COLLECTIONS or part.is_sized)
    sizes = [_text_size(run, part, is_format) if is_text else measures.metered_size(run, part) for part in parts]
    whole = sum(sizes, ZERO)
    if is_text and whole.constant is not None and any(part.literal is None for part in parts):
        return _unit_size_text(run, parts, whole, is_format)
    if not in_place and not (is_text and run.library.joins_text_lazily):
        result = _built(run, node, kind, whole, parts, "`{}` copies both sides")
    else:
        result = _joined(run, node, kind, whole, parts)
    if is_text and not is_format and not run.in_loop:
        result.size = sum((measures.size(run, part) for part in parts if _is_untyped_parameter(part)), whole)
    if in_place:
        run.charge("extend", node, "`{}` appends", node, total(map(run.symbols.bound, sizes[1:])), parts[-1])
    return result


def _text_size(run: Run, part: Value, is_format: bool) -> Poly:
    """What a part adds to the cost of building a text."""
    if is_format and not part.is_unit_size and (written := contents.written_size(run, [part])).terms:
        return written
    # A name or label that is put into each line of a loop's output is not what grows.
    is_label = part.role is Role.INPUT and (is_format or run.in_loop)
    is_label |= is_format and part.role is Role.NEW and part.born < run.scope.born and not part.sizes_seen
    is_filled_in = is_format and part.kind not in TEXTS
    if is_label or is_filled_in or (part.is_unit_size and part.role is not Role.HEAD):
        return UNITY
    may_be_text = part.kind in COLLECTIONS or (part.kind is None and part.role in (Role.HEAD, Role.ANY))
    return measures.size(run, part) if may_be_text else UNITY


def _unit_size_text(run: Run, parts: list[Value], fixed: Poly, is_format: bool) -> Value:
    """Text made of labels, elements and numbers is free to build, but has their lengths if the code goes through it."""

    def length(part: Value) -> Poly:
        if part.kind == "number":
            return digits(run, part)
        return measures.size(run, part) if part.is_unit_size or part.kind in (*TEXTS, None) else ZERO

    result = run.new("string")
    result.find_size = lambda: sum((length(part) for part in parts if part.literal is None), fixed)
    is_whole_input = not is_format and not run.in_loop and any(map(_is_untyped_parameter, parts))
    result.is_unit_size, result.origins = not is_whole_input, origins_of(parts)
    return result


def _is_untyped_parameter(value: Value) -> bool:
    return value.kind is None and value.role is Role.INPUT and value.path is not None and not value.path.steps


def _built(run: Run, node: ir.Node, kind: str | None, size: Poly, parts: list[Value], text: str) -> Value:
    result = _joined(run, node, kind, size, parts)
    run.charge("concat", node, text, node, size, next((part for part in parts if part.role is Role.HEAD), parts[0]))
    return result


def _joined(run: Run, node: ir.Node, kind: str | None, size: Poly, parts: list[Value]) -> Value:
    result = run.new(kind, size)
    result.origins = origins_of(parts)
    result.is_digits = kind == "string" and all(map(_is_written_digits, parts))
    if kind not in TEXTS:
        result.element = run.any_of(*(elements.element(run, part) for part in parts))
        if any(part.pool is not None for part in parts):
            elements.pool_of(result).size = sum((measures.pool_size(run, part) for part in parts), ZERO)
    run.note_operation(node, "concat", kind)
    return result


def _is_written_digits(text: Value) -> bool:
    return str(text.literal.value).isdecimal() if text.literal else text.is_digits and not text.is_unit_size
