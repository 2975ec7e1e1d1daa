"""An array is used as a queue."""

from __future__ import annotations

import re

from bigolens import ir
from bigolens.facts.syntax import free_names, holds, method_call, path_of
from bigolens.findings import editing, proofs
from bigolens.findings.code import Code
from bigolens.findings.rule import Change, Repair, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
Taking the first item of an array, or inserting before it, moves all the others: `pop(0)`, `insert(0, x)`, `shift()`,
`unshift(x)`, `remove(0)`, `erase(v.begin())`. So does removing items one by one on the way through it.

```python
def drain(jobs):
    pending = list(jobs)
    while pending:
        print(pending.pop(0))
```

Use a deque or an index to the front, append and reverse once, or filter once. JavaScript engines hide this cost for
short arrays only. There is no warning for an array whose length is held to a constant.

**Quick fix:** `collections.deque`, `LinkedList` or `std::deque`, and an index to the front in JavaScript. It is offered
for an array that is made in the function, is not handed on, and is used only at its ends.
"""
_STEPS = {"pop_front", "push_front", "take_front", "remove_at", "splice"}
_ARRAYS = ("list", "array", "string", "builder")


def _detect(site: Site) -> Waste | None:
    home, node, kind = site.home, site.work.node, site.operand.kind
    call = method_call(node)
    if site.work.rule in ("remove_at", "splice"):
        return _removal_on_the_way(site)
    # Without a type, the method's name must tell that this is an array.
    is_array = kind in _ARRAYS or (
        kind is None and call is not None and call[1] in ("pop", "insert", "shift", "unshift")
    )
    if not (is_array and site.is_direct and site.is_same) or (call is None and isinstance(node, ir.Call)):
        return None
    if site.collection is None or site.is_kept_short(site.collection):
        return None
    if site.work.rule == "push_front":
        remedy = "Append and reverse once" + ("" if home.language == "javascript" else ", or use a deque")
    else:
        has_deque = home.language != "javascript" and kind not in ("string", "builder")
        remedy = "Use a deque" if has_deque else "Keep an index to the front"
    problem = f"{home.quoted(node)} moves every item of {site.label} {site.when}"
    return Waste(node, problem, remedy, site.after(), lambda: _use_deque(site))


def _removal_on_the_way(site: Site) -> Waste | None:
    code, loop, array = site.code, site.loop.node, site.collection
    if not (site.is_own and site.is_same and site.operand.kind == "list") or array is None or site.is_recursion:
        return None
    call = method_call(site.work.node)
    if (call is not None and len(call[2]) != 1 + (site.work.rule == "splice")) or not isinstance(
        loop, ir.Loop | ir.ForEach
    ):
        return None
    counters = (
        free_names(loop.target) if isinstance(loop, ir.ForEach) else free_names(loop.test or loop) & site.passes.names
    )
    if isinstance(loop, ir.ForEach) and code.operation(loop.iterable) != "range":
        return None
    position = call[2][0] if call else getattr(site.work.node, "index", None)
    if path_of(position) not in counters:
        return None
    problem = f"{code.quoted(site.work.node)} moves the rest of {site.label} {site.when}"
    return Waste(site.work.node, problem, "Keep the other items, in one pass", site.after(once=site.work.factor))


def _use_deque(site: Site) -> Repair | None:
    code, queue = site.code, site.collection
    definition = proofs.own_collection(code, queue) if site.is_own and queue is not None else None
    if definition is None or not isinstance(queue, ir.Name) or site.operand.kind != "list":
        return None
    uses = [one for one in code.mentions(queue) if one is not definition.target]
    if code.language == "javascript":
        return _with_index(site, queue, definition, uses)
    changes = {"python": _python, "java": _java, "cpp": _cpp}[code.language](code, definition, uses)
    return (
        Repair(f"Make `{queue.id}` a {'LinkedList' if code.language == 'java' else 'deque'}", changes)
        if changes
        else None
    )


def _is_changed_while_read(code: Code, uses: list[ir.Node]) -> bool:
    loops = [code.consumer(one) for one in uses if isinstance(code.consumer(one), ir.ForEach)]
    return any(loop and holds(loop, one) and proofs.changes(code, one) for loop in loops for one in uses)


def _python(code: Code, definition: ir.Assign, uses: list[ir.Node]) -> list[Change] | None:
    changes, value = editing.imported(code, "deque"), definition.value
    if changes is None or value is None or definition.type or _is_changed_while_read(code, uses):
        return None
    if not proofs.runs_at_once(code, [one for one in code.nodes if isinstance(one, ir.Build)]):
        return None
    is_list = isinstance(value, ir.Literal | ir.Build) and value.kind == "list"
    if not (is_list or code.operation(value) in ("to_list", "sort_copy", "split")) or code.text(value).startswith(
        "tuple"
    ):
        return None
    match value:
        case ir.Call(callee=ir.Name(id="list")):
            changes.append(editing.replace(value.callee, "deque"))
        case _:
            changes.append(editing.replace(value, f"deque({'' if code.text(value) == '[]' else code.text(value)})"))
    for use in uses:
        match code.use(use), code.consumer(use):
            case "pop_front", ir.Call(callee=ir.Attr(name="pop"), args=[ir.Const(value=0)]) as pop:
                changes.append(Change(use.end, pop.end, ".popleft()"))
            case "push_front", ir.Call(callee=ir.Attr(name="insert"), args=[ir.Const(value=0) as first, _]):
                comma = re.compile(rb"\s*,\s*").match(code.module.source, first.end)
                changes.append(Change(use.end, comma.end() if comma else first.end, ".appendleft("))
            case "returned", _:
                changes.append(editing.replace(use, f"list({code.text(use)})"))
            case (("at" | "set_at" | "pop_front"), ir.Index(index=index)) if code.text(index) in ("0", "-1"):
                pass
            case (("push" | "extend" | "clear"), ir.Call(callee=ir.Attr(name="append" | "extend" | "clear"))):
                pass
            case ("pop", ir.Call(args=[])) | ("each", ir.ForEach()):
                pass
            case (("size" | "truth" | "contains" | "join" | "to_list" | "sum" | "min" | "max" | "sort_copy"), _):
                pass
            case _:
                return None
    return changes


def _java(code: Code, definition: ir.Assign, uses: list[ir.Node]) -> list[Change] | None:
    """Unlike `ArrayDeque`, a `LinkedList` takes nulls and has every method of the list."""
    changes, value = editing.imported(code, "LinkedList"), definition.value
    if changes is None or not isinstance(value, ir.New) or value.type.name != "ArrayList" or definition.type is None:
        return None
    sources = [proofs.type_of(code, one) for one in value.args]
    if not all(one is not None and proofs.element_of(code, one) for one in sources):
        return None
    for use in uses:
        user = code.consumer(use)
        is_front = isinstance(user, ir.Call) and [code.text(one) for one in user.args] == ["0"]
        allowed = ("push", "push_front", "pop_front", "extend", "size", "is_empty", "each", "contains", "clear", "join")
        if code.use(use) == "returned" and code.function.returns and code.function.returns.name != "LinkedList":
            # Callers may index the result.
            changes.append(editing.replace(use, f"new ArrayList<>({code.text(use)})"))
        elif code.use(use) not in allowed and not (code.use(use) == "at" and is_front):
            return None
    written = re.compile(rb"(?<![\w.])ArrayList\b")
    start = editing.line_start(code, definition)
    found = list(written.finditer(code.module.source, start[0], value.end)) if start else []
    if len(found) != 1 + (definition.type.name == "ArrayList") or len(code.block_of(definition) or ()) == 0:
        return None
    return [*changes, *(Change(*one.span(), "LinkedList") for one in found)]


def _cpp(code: Code, definition: ir.Assign, uses: list[ir.Node]) -> list[Change] | None:
    start, value = editing.line_start(code, definition), definition.value
    if start is None or not isinstance(value, ir.New | ir.Literal | None) or _is_changed_while_read(code, uses):
        return None
    line = code.module.source[start[0] : definition.end + 1]
    written = re.match(rb"\s*((?:std::)?vector)\s*<.*>\s*" + code.text(definition.target).encode() + rb"\b[^;]*;", line)
    if written is None or (isinstance(value, ir.New) and len(value.args) == 1):
        return None
    for use in uses:
        user = code.consumer(use)
        if code.use(use) in ("begin", "end") and user is not None:
            # An iterator that is kept would not survive an insertion into a deque.
            if not isinstance(code.consumer(user), ir.Call) or code.block_of(code.consumer(user) or user) is None:
                return None
        elif code.use(use) in ("push_front", "pop_front"):
            if user is None or code.block_of(user) is None:
                return None
        elif code.use(use) not in ("push", "pop", "size", "is_empty", "peek_end", "at", "set_at", "each", "clear"):
            return None
    change = Change(start[0] + written.start(1), start[0] + written.end(1), "std::deque")
    return [*(editing.imported(code, "deque") or ()), change]


def _with_index(site: Site, queue: ir.Name, definition: ir.Assign, uses: list[ir.Node]) -> Repair | None:
    """The index may pass the end only if the array is empty, so the loop must test its length just before."""
    code, loop, shift = site.code, site.loop.node, site.work.node
    if (
        not isinstance(loop, ir.Loop)
        or loop.test is None
        or not loop.test_first
        or code.text(shift) != f"{queue.id}.shift()"
    ):
        return None
    if not re.fullmatch(rf"{queue.id}\.length(\s*(>|!==?)\s*0)?", code.text(loop.test)):
        return None
    is_first = loop.body and isinstance(loop.body[0], ir.Assign) and loop.body[0].value is shift
    if (
        not is_first
        or not isinstance(definition.value, ir.Literal)
        or code.parents.get(definition) is not code.parents.get(loop)
    ):
        return None
    others = [one for one in uses if not holds(loop.test, one) and not holds(shift, one)]
    if not all(code.use(one) == "push" and code.block_of(code.consumer(one) or one) for one in others):
        return None
    head = editing.fresh_name(code, queue.id, "head")
    if (declared := editing.insert_before(code, loop, f"let {head} = 0;")) is None:
        return None
    changes = [
        editing.replace(loop.test, f"{head} < {queue.id}.length"),
        editing.replace(shift, f"{queue.id}[{head}++]"),
    ]
    return Repair(f"Read `{queue.id}` through an index", [declared, *changes])


RULE = Rule("front-of-array", "An array is changed at its front", _DOCS, _STEPS, _detect)
