"""Operations that read input, or turn text into other values and back."""

from __future__ import annotations

from bigolens import ir
from bigolens.bounds.exact import UNITY, ZERO, constant
from bigolens.bounds.notation import ELEMENT
from bigolens.cost.domain import elements, measures
from bigolens.cost.domain.run import Run
from bigolens.cost.domain.values import Role, Value, named
from bigolens.cost.evaluate import arithmetic, streams
from bigolens.cost.evaluate.operations import contents, costs, sequences
from bigolens.cost.evaluate.operations.library_call import Builder, LibraryCall
from bigolens.cost.summary import InputPath
from bigolens.library import COLLECTIONS, OPERATIONS, RECORDS, SCALARS


def _split(call: LibraryCall) -> Value:
    run, text = call.run, call.first
    has_limit = len(call.operands) > 2 and (call.number(2).constant or 0) > 0
    is_unit_size = text.is_unit_size and not text.is_from_input
    result = run.new(
        call.operation.variant or "list", None if is_unit_size else constant(2) if has_limit else call.size()
    )
    result.size, result.is_unit_size, result.is_from_input = (
        result.size or call.size(),
        is_unit_size,
        text.is_from_input,
    )
    word = run.new("string")
    word.size, word.is_from_input = call.size(), text.is_from_input
    if text.is_from_input:
        word.role, word.path = Role.INPUT, InputPath(text.name, (ELEMENT,))
    result.element = run.any_of(word)
    elements.pool_of(result).size = ZERO if is_unit_size else call.size()
    return result


def _joined(call: LibraryCall) -> Value:
    run = call.run
    parts = next((one for one in call.operands if one.kind not in ("string", "tool")), call.operands[-1])
    size = measures.metered_size(run, parts).scaled(_fixed_width(run, parts)) + measures.pool_size(run, parts)
    if costs.is_split_element(parts):
        return sequences.sized(call._replace(operands=[parts], operation=OPERATIONS["transform"]), "string")
    subject = call.node.args[0] if parts is not call.first and isinstance(call.node, ir.Call) else call.subject
    run.charge("join", call.node, "joins `{}`", subject, size, parts)
    return run.new("string", size)


def _fixed_width(run: Run, parts: Value) -> float:
    """A text that is joined from longer pieces, one for each of its own letters, multiplies."""
    pieces = (one for one in elements.element(run, parts).members if one.kind == "string" and one.role is Role.NEW)
    return max((measures.first_size(run, piece).constant or 1 for piece in pieces), default=1)


def _formatted(call: LibraryCall) -> Value:
    return arithmetic.concatenate(call.run, call.operands, call.node, is_format=True)


def _to_text(call: LibraryCall) -> Value:
    run, source = call.run, call.first
    if source.kind in RECORDS and source.path is not None and not source.is_unit_size:
        text = named(run.text(call.node, 24), born=source.born)
        text.kind = "string"
        return text
    if source.kind not in COLLECTIONS:
        # Digits cost nothing until the code goes through them.
        digits = run.new("string", arithmetic.digits(run, source))
        digits.is_unit_size, digits.is_digits, digits.origins = True, source.kind == "number", source.origins
        return digits
    if source.is_from_input and source.kind == "string":
        return source
    if not source.is_unit_size:
        is_shallow = source.kind == "array"
        size = measures.metered_size(run, source) if is_shallow else contents.deep_size(run, source)
        run.charge("to_text", call.node, "`{}` is copied as text", call.subject, size, source)
    return sequences.sized(call, "string")


def _to_number(call: LibraryCall) -> Value:
    run, source = call.run, call.first
    if source.is_from_input and source.kind == "string" and not source.members:
        run.policy.note_picked_apart(source)
    if _has_own_number(source):
        amount = call.number(0)
    elif source.literal is not None:
        digits = str(source.literal.value)
        amount = constant(int(digits)) if digits.isdecimal() and len(digits) < 30 else UNITY
    elif source.is_digits and not source.is_unit_size:
        amount = arithmetic.power(run, constant(10), measures.size(run, source))
    else:
        amount = run.local(lambda: measures.number(run, named(run.text(call.node, 24)))).poly
    result = run.scalar(amount)
    result.origins, result.is_from_input, result.divisor = source.origins, source.is_from_input, source.divisor
    return result


def _has_own_number(value: Value) -> bool:
    """An input or element that is text goes by its own name as a number too."""
    if value.kind in SCALARS or value.kind == "cursor" or (value.kind is None and value.role is not Role.INPUT):
        return True
    return value.literal is None and (value.path is not None or value.role is Role.VIEW)


def _read(call: LibraryCall) -> Value:
    run, variant = call.run, call.operation.variant
    if variant == "into" and isinstance(call.node, ir.Call):
        return _read_into(run, call.first, call.node.args[1:])
    if variant == "lines":
        return streams.lines_of(run, call.first, call.node)
    value = streams.read_input(run, call.node, "number" if variant == "number" else "string")
    value.is_unit_size &= variant == "line"
    return value


def _read_into(run: Run, stream: Value, targets: list[ir.Node]) -> Value:
    if stream.kind == "iterator" and targets:
        return streams.take_word(run, stream, targets[0])
    for target in targets:
        streams.read_into(run, target)
    return run.new("reader")


BUILDERS: dict[str, Builder] = {
    "split": _split,
    "joined": _joined,
    "formatted": _formatted,
    "to_text": _to_text,
    "to_number": _to_number,
    "read": _read,
}
