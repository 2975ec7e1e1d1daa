"""Library operations that read input, or turn text into other values and back."""

from __future__ import annotations

from collections.abc import Callable

from bigolens import ir
from bigolens.bounds.exact import UNITY, ZERO, Poly, constant
from bigolens.cost import (
    arithmetic,
    memory,
    results,
    streams,
)
from bigolens.cost.library_call import Call
from bigolens.cost.values import Value
from bigolens.library import COLLECTIONS


def _split(call: Call) -> Value:
    run, text = call.run, call.operands[0]
    limit = len(call.operands) > 2 and (call.number(2).constant or 0) > 0
    is_piece = text.is_piece and not text.is_read
    result = run.new("list", None if is_piece else constant(2) if limit else memory.size(run, text))
    result.size, result.is_piece, result.is_read = result.size or memory.size(run, text), is_piece, text.is_read
    word = run.new("string")
    word.size, word.is_read = memory.size(run, text), text.is_read
    if text.is_read:
        word.role, word.path = "input", (text.name, ("[]",))
    result.element = memory.among("any", run.clock, [word])
    memory.held(run, result).size = ZERO if is_piece else memory.size(run, text)
    return result


def _joined(call: Call) -> Value:
    run = call.run
    parts = next((one for one in call.operands if one.kind != "string"), call.operands[-1])
    size = memory.length(run, parts) + (memory.size(run, parts.held) if parts.held is not None else ZERO)
    if parts.is_piece and parts.kind == "list" and parts.role == "new":
        return results.sized(call._replace(operands=[parts]), "string")
    subject = call.node.args[0] if parts is not call.operands[0] and isinstance(call.node, ir.Call) else call.subject
    run.charge(run.step("operation", "join", call.node, "joins `{}`", subject, run.symbols.bound(size)), parts)
    return run.new("string", size)


def _to_text(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    if source.kind in COLLECTIONS:
        if source.is_read and source.kind == "string":
            return source
        if not source.is_piece:
            cost = run.symbols.bound(memory.length(run, source))
            run.charge(
                run.step("operation", "to_text", call.node, "`{}` is copied as text", call.subject, cost), source
            )
        return results.sized(call, "string")
    # Digits cost nothing until the code goes through them.
    digits = run.new("string", arithmetic.digits(run, source))
    digits.is_piece, digits.is_digits, digits.origins = True, source.kind == "number", source.origins
    return digits


def _to_number(call: Call) -> Value:
    run, source = call.run, call.operands[0]
    if source.is_read and source.kind == "string" and not source.members:
        run.picked_apart.append(source)
    if (
        source.kind in ("number", "cursor", "character", "truth")
        or (source.kind is None and source.role != "input")
        or (source.literal is None and (source.path is not None or source.role == "view"))
    ):
        result = run.scalar(call.number(0))
    else:
        result = run.scalar(
            _written_number(source.literal) if source.literal else run.local(lambda: _parsed(call)).poly
        )
    result.origins, result.is_read, result.divisor = source.origins, source.is_read, source.divisor
    return result


def _written_number(literal: ir.Const) -> Poly:
    text = str(literal.value)
    return constant(int(text)) if text.isdecimal() and len(text) < 30 else UNITY


def _parsed(call: Call) -> Poly:
    return memory.number(call.run, memory.named(call.run.text(call.node, 24)))


def _read(call: Call) -> Value:
    run, name = call.run, call.operation.name
    if name == "read_into" and isinstance(call.node, ir.Call):
        if call.operands[0].kind == "iterator" and len(call.node.args) > 1:
            return streams.take_word(run, call.operands[0], call.node.args[1])
        for target in call.node.args[1:]:
            streams.read_into(run, target)
        return run.new("reader")
    if name == "read_lines":
        return streams.lines_of(run, call.operands[0], call.node)
    value = streams.read_input(run, call.node, "number" if name == "read_number" else "string")
    value.is_piece = value.is_piece and name == "read"
    return value


BUILDERS: dict[str, Callable[[Call], Value]] = {
    "split": _split,
    "joined": _joined,
    "to_text": _to_text,
    "to_number": _to_number,
    "read": _read,
}
