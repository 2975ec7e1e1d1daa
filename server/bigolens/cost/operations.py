"""Library operations: their cost, their effect on a collection and their callbacks, as the library data gives them."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from bigolens import ir
from bigolens.bounds.algebra import ONE, exponential
from bigolens.bounds.exact import UNITY, ZERO, Poly, from_bound
from bigolens.cost import calls, memory, results, storing, streams, subscripts
from bigolens.cost.library_call import Call
from bigolens.cost.state import Run
from bigolens.cost.values import Value
from bigolens.library import COLLECTIONS, MAPS, OPERATIONS, RECORDS, SETS, Formula, Operation

_ON_A_RANGE = {"sort_range": "sort_in_place", "fill_range": "fill"}


def operate(
    run: Run,
    operation: Operation,
    operands: list[Value],
    node: ir.Node,
    subject: ir.Node | None,
    keywords: Mapping[str, Value] | None = None,
) -> Value:
    operands = _with_ranges(run, operands) if run.frame.library.copies_values else operands
    if not operands:
        operands = [run.new("list", ZERO)]
    if operation.name == "remove_current":
        operands = [*filter(None, operands[0].sources)] or operands
    first = operands[0]
    if operation.name == "concat_all" and first.items and len(first.items) > 1:
        # Joining a written-out pair is one concatenation, of parts whose sizes are known.
        whole = first.items[0]
        for part in first.items[1:]:
            whole = operate(run, OPERATIONS["concat"], [whole, part], node, subject)
        return whole
    if first.kind == "reader" and operation.name in ("iterate", "dequeue"):
        return first if operation.name == "iterate" else streams.read_input(run, node, "string")
    if operation.name == "open" and streams.is_opened_as_input([*operands, *(keywords or {}).values()]):
        return run.new("reader")
    if operation.name in _ON_A_RANGE:
        part = _part(first, memory.number(run, operands[2]) - memory.number(run, operands[1]))
        return operate(run, OPERATIONS[_ON_A_RANGE[operation.name]], [part, *operands[3:]], node, subject)
    if operation.name == "copy_counted":
        part = _part(first, memory.number(run, operands[-1]))
        return operate(run, OPERATIONS["copy_into"], [part, *operands[1:]], node, subject)
    if operation.name.endswith("_from"):
        operation = OPERATIONS[operation.name.removesuffix("_from")]
        if not first.is_piece and first.kind in ("string", "builder", "list", None) and len(operands) == 3:
            return _search_from(run, operation, operands, node, subject)
    if operation.name == "as_list":
        is_array = len(operands) == 1 and first.kind == "array"
        return first if is_array else memory.tuple_of(run, operands, "list")
    method = run.frame.library.operators.get(operation.name)
    if first.cls is not None and method is not None and run.summaries.methods(first.cls, method):
        return calls.call_method(run, first, method, operands[1:], {}, node, subject)
    if (
        (first.cls is not None or first.kind == "reader")
        and operation.name != "iterate"
        and any(operation.time_for(first.kind))
    ):
        first = operands[0] = calls.items_of(run, first, subject or node)
    operation = _specialised(run, operation, operands)
    run.summary.operations[node] = (operation.name, first.kind)
    if operation.key and len(operands) > 1:
        storing.note_lookup(run, first, operands[1])
        run.summary.depends_on_caller = True
    charge(run, operation, operands, node, subject)
    call = Call(run, operation, operands, node, subject, keywords or {})
    result = results.build(call)
    if result.role == "new" and result.kind == "string":
        result.origins = result.origins.union(*(operand.origins for operand in operands))
    if operation.effect:
        _apply_effect(call, result)
    return result


def _part(collection: Value, length: Poly) -> Value:
    part = memory.among("alias", collection.born, [collection])
    part.size = length
    return part


def _search_from(
    run: Run, operation: Operation, operands: list[Value], node: ir.Node, subject: ir.Node | None
) -> Value:
    """A search from a given position costs the distance that it covers, as a written-out scan does."""
    text, sought, start = operands
    left = memory.size(run, text) - memory.number(run, start)
    distance = run.local(left, "search")
    distance.slacks, distance.read_in = [left], run.branches[run.scope.branch_depth :]
    storing.note_lookup(run, text, sought)
    subscripts.note_in_range(run, text, start)
    run.summary.operations[node], run.summary.depends_on_caller = (operation.name, text.kind), True
    run.charge(run.step("operation", operation.name, node, operation.text, subject or node, distance.bound), text)
    return run.scalar(memory.number(run, start) + distance.poly)


def _specialised(run: Run, operation: Operation, operands: list[Value]) -> Operation:
    """The operation that the operands make of it. Inserting or removing at a position is cheap at a free end."""
    first, last = operands[0], operands[-1]
    if operation.name == "remove_all" and last.kind in ("list", "linked", "deque", "array"):
        return OPERATIONS["remove_listed"]
    if operation.name == "next_place" and len(operands) == 2 and first.over is not None:
        return OPERATIONS["walk"] if first.pointee.kind in ("linked", *SETS, *MAPS) else operation
    if operation.name == "reserve" and len(operands) == 2 and run.scope.parent is not None:
        size = memory.size(run, first)
        spare = memory.number(run, last) - size
        if size.sizes() and not set(size.sizes()) & set(spare.sizes()) and not spare.is_negative:
            return OPERATIONS["reserve_more"]
    is_at_cursor = len(operands) > 1 and operands[1].kind == "cursor"
    if operation.name == "push" and is_at_cursor and len(operands) > 2 and first.kind in ("list", "deque"):
        operation = OPERATIONS["insert_at"]
    if operation.name == "remove_at" and is_at_cursor and first.kind in ("sorted_map", "sorted_set"):
        return OPERATIONS["unlink"]
    if operation.name == "splice" and len(operands) == 2 and (memory.number(run, last).constant or 0) < 0:
        return OPERATIONS["pop"]._replace(result="like", size=())
    if operation.name == "splice" and len(operands) > 2 and memory.number(run, operands[1]).constant == 0:
        taken = memory.number(run, operands[2])
        if taken.constant == 0:
            return OPERATIONS["push_front"]
        if len(operands) == 3 and (taken - memory.size(run, first)).constant is None:
            return OPERATIONS["take_front"]
    if operation.name == "splice" and len(operands) > 2:
        if (memory.number(run, operands[1]) - memory.size(run, first)).constant is not None:
            operation = operation._replace(time=OPERATIONS["pop"].time)
        return operation._replace(effect="takes" if len(operands) == 3 else "replaces")
    if operation.name not in ("insert_at", "remove_at") or len(operands) < 2 or operands[0].kind in (*MAPS, *SETS):
        return operation
    if operands[0].kind is None and operands[1].kind == "string":
        operands[0].kind, operands[0].kind_is_guess = "map", True
        return operation
    position = memory.number(run, operands[1])
    inserts = operation.name == "insert_at"
    if position.constant == 0:
        return OPERATIONS["push_front" if inserts else "pop_front"]
    if position.constant == -1 or (position - memory.size(run, operands[0])).constant is not None:
        return OPERATIONS["push" if inserts else "pop"]
    return operation


def _with_ranges(run: Run, operands: list[Value]) -> list[Value]:
    """Read a pair of iterators, or an array and a pointer into it, as the items between them."""
    for at, (first, last) in enumerate(pairwise(operands)):
        if last.kind != "cursor" or not (first.kind == "cursor" or (first is last.pointee and first.kind == "array")):
            continue
        # In `v.insert(v.end(), w.begin(), w.end())` the first iterator is a place, not the start of a range.
        is_place = at == 1 and len(operands) == 4 and operands[3].kind == "cursor"
        if not is_place:
            part = memory.among("alias", last.pointee.born, [last.pointee])
            part.size = memory.number(run, last) - (memory.number(run, first) if first.kind == "cursor" else ZERO)
            return [*operands[:at], part, *_with_ranges(run, operands[at + 2 :])]
    return operands


def amount(run: Run, formula: Formula, operands: list[Value]) -> Poly:
    def variable(name: str) -> Poly:
        position = {"n": 0, "v": 0, "m": 1, "k": 1, "l": 2, "j": 2}[name]
        if position >= len(operands):
            return UNITY
        operand = operands[position]
        if name in "vkj":
            return memory.number(run, operand)
        is_single = name != "n" and (operand.kind not in (*COLLECTIONS, None) or operand.literal is not None)
        is_single |= (
            name == "m" and operand.is_piece and operand.kind is None and operands[0].kind in ("table", "string")
        )
        return UNITY if is_single else memory.length(run, operand)

    whole = ZERO
    for product in formula:
        term = UNITY
        for function, name, power in product:
            factor = variable(name)
            if function or power != 1:
                bound = run.symbols.bound(factor)
                if function in ("exp", "factorial"):
                    bound = exponential(2.0 if function == "exp" else None, bound)
                factor = from_bound((bound.log() if function == "log" else bound) ** power)
            term = factor if term is UNITY else term * factor
        whole = term if whole is ZERO else whole + term
    return whole


def counted_operands(run: Run, operation: Operation, operands: list[Value]) -> list[Value]:
    """The operands, with a constant in place of each element that an operation on text is free on."""
    first, last = operands[0], operands[-1]
    is_text_search = operation.key and (first.kind == "string" or (first.kind is None and last.kind == "string"))
    if not operation.is_textual and not is_text_search:
        return operands
    if operation.name == "equals" and (first.is_piece or memory.size(run, first).constant is not None):
        return [run.scalar(UNITY)]
    return [run.scalar(UNITY) if _is_free_text(run, operation, one) else one for one in operands]


def _is_free_text(run: Run, operation: Operation, text: Value) -> bool:
    """An element is free. So are a number's digits where they are only padded, or the number is one of many."""
    is_read_through = text.is_digits and operation.name != "pad" and run.scope.parent is None
    return text.is_piece and text.kind in ("string", None) and not is_read_through


def result_size(call: Call) -> Poly:
    return amount(call.run, call.operation.size, counted_operands(call.run, call.operation, call.operands))


def charge(run: Run, operation: Operation, operands: list[Value], node: ir.Node, subject: ir.Node | None) -> None:
    first = operands[0]
    formula = operation.time_for(first.kind)
    if not any(formula):
        return
    operands = counted_operands(run, operation, operands)
    if operation.converts and (
        first.is_being_read or (first.is_piece and first.role == "new" and first.kind == "list")
    ):
        return
    cost = run.symbols.bound(amount(run, formula, operands))
    if cost is ONE:
        return
    if operation.depends_on_kind and first.kind is None:
        run.summary.needs_caller = True
        name = run.text(subject) if subject is not None else first.name
        run.estimate(f"the type of `{name}` is not known, so it is taken to be a list", space_too=False)
    if operation.space:
        run.extra_space.append(run.symbols.bound(amount(run, operation.space, operands)))
    run.charge(run.step("operation", operation.name, node, operation.text, subject or node, cost), first)
    if operation.effect == "takes" and first.kind == "list" and run.scope.charges:
        # A search for an item to remove may find none, but a position always holds one.
        is_placed = len(operands) > 1 and operands[1].kind in ("number", "cursor") and not operands[1].is_piece
        run.scope.charges[-1].removes = operation.name in ("remove_at", "splice") and is_placed


def _apply_effect(call: Call, result: Value) -> None:
    run, operands, effect = call.run, call.operands, call.operation.effect
    collection, last = operands[0], operands[-1]
    if effect == "prints":
        run.prints += 1
        return
    if effect == "exits":
        run.left_by = "return"
        for scope in run.open_scopes():
            scope.can_exit = True
        return
    run.summary.depends_on_caller |= collection.role != "new"
    if collection.kind == "range":
        # Only Python 2's can be changed, and that is a list.
        collection.kind, collection.stride = "list", None
    if collection.kind is None and effect in ("adds", "adds_all") and collection.role == "view":
        collection.members[0].kind = "list"
    if effect == "adds" and len(operands) > 1:
        if call.spreads or (last.role == "alias" and last.size is not None):
            charge(run, OPERATIONS["extend"], [collection, last], call.node, call.subject)
            add_all(run, collection, last)
        else:
            _add(run, collection, operands[1:], call, result)
    elif effect == "adds_all":
        for source in operands[1:]:
            add_all(run, collection, source)
    elif effect == "replaces":
        storing.grow(run, collection, memory.number(run, operands[2]).scaled(-1))
        for added in operands[3:]:
            add_all(run, collection, added if call.spreads and added is last else memory.tuple_of(run, [added], "list"))
    elif effect == "takes":
        taken = memory.size(run, last) if last.role == "alias" and last is not collection else UNITY
        storing.grow(run, collection, taken.scaled(-1))
    elif effect == "clears":
        storing.resize(run, collection, ZERO)
    elif effect == "resizes" and len(operands) > 1:
        storing.grow(run, collection, memory.number(run, operands[1]) - memory.size(run, collection))
    if effect in ("fills", "resizes") and len(operands) > 1 and (effect == "fills" or len(operands) > 2):
        results.fill(run, collection, last, call.node)
    collection.views = None
    is_marking = effect == "adds" and len(operands) > 1
    storing.note_write(run, collection, last if is_marking else None, removes=effect in ("takes", "clears", "fills"))


def _add(run: Run, collection: Value, added: list[Value], call: Call, result: Value) -> None:
    operation, node = call.operation, call.node
    value = added[-1]
    is_entry = collection.kind in MAPS or (operation.name == "put" and len(added) > 1)
    if is_entry:
        key, value = (added[0], value) if len(added) > 1 or not value.items else (value.items[0], value.items[-1])
        storing.add_key(run, collection, key)
        if isinstance(value.target, list) or (value.target is not None and len(added) > 2):
            value = result
            if len(added) > 2 and added[1].kind == "number":
                storing.note_tally(run, collection, added[1])
        storing.note_recount(run, collection, key, value)
    elif len(added) > 1 and operation.name == "push" and run.frame.library.copies_values:
        value = memory.tuple_of(run, added)
    is_text = collection.kind in ("string", "builder") and value.kind in ("string", "builder") and not value.is_piece
    if run.frame.library.copies_values and collection.kind not in ("string", "builder"):
        value = converted(run, value, node.args[-1], None, node.args[-1]) if isinstance(node, ir.Call) else value
    if not is_entry:
        storing.grow(run, collection, memory.size(run, value) if is_text else UNITY, value)
    if collection.kind not in ("string", "builder") and value is not result:
        storing.store(run, collection, value, replaces=collection.kind in MAPS)
    storing.note_push(run, collection, value)


def add_all(run: Run, collection: Value, source: Value) -> None:
    is_single = source.kind not in (*COLLECTIONS, None) or (source.is_piece and source.kind in ("string", None))
    is_single = is_single and (source.kind is not None or collection.kind in ("string", "builder"))
    storing.grow(run, collection, UNITY if is_single else memory.length(run, source))
    added = source if is_single else memory.view(run, source.walked)
    memory.include(memory.element(run, collection), added)
    if source.held is not None:
        storing.grow(run, memory.held(run, collection), memory.size(run, source.held))
    for item in source.items or (added,):
        storing.note_push(run, collection, item)


def construct(run: Run, kind: str, args: list[Value], node: ir.Node, subject: ir.Node | None) -> Value:
    """A library type called as a constructor."""
    if kind not in COLLECTIONS:
        is_cast = kind in ("number", "character", "cursor") and args
        return operate(run, OPERATIONS["to_number"], args, node, subject) if is_cast else run.new(kind)
    if kind == "builder" and args and args[0].is_read and not run.frame.library.implicit_this:
        # All of the input in a buffer is still the input.
        run.reads -= 1
        return run.new("reader")
    if kind == "tuple" and len(args) > 1:
        return memory.tuple_of(run, args)
    args = _with_ranges(run, args) if run.frame.library.copies_values else args
    if args and args[0].kind in ("number", "character") and kind in run.frame.library.sized_by_constructor:
        value = array(run, args[:1], node)
        value.kind = kind
        if len(args) > 1:
            results.fill(run, value, args[1], node)
        return value
    sources = [one for one in args if one.kind in COLLECTIONS or (one.kind is None and one.target is None)]
    if not sources or (sources[0].kind is None and run.frame.library.implicit_this):
        value = run.new(kind, ZERO)
        for factory in args[:1] if args and args[0].target is not None and kind == "map" else ():
            memory.include(memory.element(run, value), calls.call_value(run, factory, [], {}, node))
        return value
    return operate(run, OPERATIONS[_CONVERSIONS.get(kind, "copy")]._replace(result=kind), sources[:1], node, subject)


_CONVERSIONS = {"sorted_set": "sort_copy", "sorted_map": "sort_copy", "sorted_list": "sort_copy", "string": "to_text"}


def array(run: Run, dimensions: list[Value], node: ir.Node) -> Value:
    value = run.new("array", memory.number(run, dimensions[0]) if dimensions else ZERO)
    cells = run.symbols.bound(memory.first_size(run, value))
    row = value
    for dimension in dimensions[1:]:
        inner = run.new("array")
        inner.size = memory.number(run, dimension)
        row.element, row, cells = memory.among("any", run.clock, [inner]), inner, cells * run.symbols.bound(inner.size)
        memory.held(run, value).size = from_bound(cells)
    run.summary.operations[node] = ("allocate", "array")
    run.charge(run.step("operation", "allocate", node, "`{}` is allocated", node, cells))
    return value


def _holds_scalars(run: Run, written: ir.Type | None, only: Value) -> bool:
    """Whether `T name{only}` copies the collection `only`, which cannot be one of its elements."""
    if written is None or not written.args or only.kind not in COLLECTIONS or only.kind in ("string", "tuple", "array"):
        return False
    module = run.frame.function.module
    return run.summaries.meaning_of_type(module, written.args[0])[0] in ("number", "character", "truth", "string")


def converted(
    run: Run, value: Value, source: ir.Node, written: ir.Type | None, node: ir.Node, is_argument: bool = False
) -> Value:
    """A value as a variable of this type holds it, in a language that copies collections."""
    if value.kind not in COLLECTIONS or value.kind == "array" or (written is not None and written.by_reference):
        return value
    kind = run.summaries.meaning_of_type(run.frame.function.module, written)[0] if written else None
    if isinstance(source, ir.Literal):
        if value.items and len(value.items) == 1 and _holds_scalars(run, written, value.items[0]):
            return converted(run, value.items[0], source.items[0], written, node, is_argument)
        if kind in MAPS:
            return results.copy(run, value, kind)
        value.kind = kind if kind in COLLECTIONS or kind in RECORDS else value.kind
        return value
    is_small = value.kind == "tuple" or (value.is_piece and (value.kind == "string" or not is_argument))
    if is_small or not isinstance(source, ir.Name | ir.Attr | ir.Index) or (is_argument and kind == "array"):
        return value
    operation = OPERATIONS["pass_by_value" if is_argument else "copy"]
    return operate(run, operation, [value], node, source)
