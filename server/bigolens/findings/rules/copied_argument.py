"""A container is copied into a call that only reads it."""

from __future__ import annotations

import re

from bigolens import ir
from bigolens.facts.syntax import method_call, path_of
from bigolens.findings import proofs
from bigolens.findings.code import Code
from bigolens.findings.rule import Change, Repair, Rule, Waste
from bigolens.findings.sites import Site
from bigolens.library import MAPS

_DOCS = """
C++ copies a container that is passed by value. A loop or recursion that hands the same one to a function pays for its
whole length on every call, however little the function reads.

```cpp
bool rises(std::vector<double> prices, int day) { return prices[day] > prices[day - 1]; }

int count_rises(const std::vector<double>& prices) {
    int count = 0;
    for (int day = 1; day < prices.size(); day++) count += rises(prices, day);
    return count;
}
```

Take it by `const` reference. There is no warning where the function changes its copy, or goes through all of it anyway.

**Quick fix:** a `const` reference, for a function that is declared once, in this file, that only reads the container,
and that cannot change the original meanwhile.
"""


def _detect(site: Site) -> Waste | None:
    home, argument = site.home, site.work.node
    call = home.parents.get(argument)
    function = home.summary.callees.get(call) if call is not None else None
    if function is None or not isinstance(call, ir.Call) or not site.is_same or not site.is_direct:
        return None
    callee, param = home.other(function), function.params[call.args.index(argument)]
    uses = callee.mentions(ir.Name(0, 0, param.name))
    if not function.name or (param.type is not None and param.type.name.endswith(("_view", "span"))):
        return None
    problem = f"{home.quoted(argument)} is copied into `{function.name}` {site.when}"
    if not all(_is_read(callee, use) for use in uses):
        result = home.parents.get(call)
        is_replaced = isinstance(result, ir.Assign) and path_of(result.target) == path_of(argument) != ""
        return Waste(argument, problem, "Hand it over with `std::move`", site.after()) if is_replaced else None
    remedy = f"Take `{param.name}` by const reference"
    return Waste(argument, problem, remedy, site.after(), lambda: _by_reference(site, callee, param, uses))


def _is_read(code: Code, use: ir.Node) -> bool:
    """Whether a use leaves the container, and each row of it, as it is."""
    user = code.consumer(use)
    if isinstance(user, ir.Index) and user.owner is use and code.use(use) == "at":
        return not proofs.changes(code, user) and (
            not isinstance(code.consumer(user), ir.Index) or _is_read(code, user)
        )
    if code.use(use) == "passed" and isinstance(user, ir.Call) and use in user.args:
        params = code.summary.callees[user].params[user.args.index(use) :]
        return bool(params) and not _can_write(code.other(code.summary.callees[user]), params[0])
    return code.only_reads(use)


def _can_write(code: Code, param: ir.Param) -> bool:
    is_shared = param.type is None or param.type.by_reference or param.type.name in ("*", "[]")
    return is_shared and not re.match(r"\s*[(,]\s*const\b", code.around(param)[0])


def _by_reference(site: Site, callee: Code, param: ir.Param, uses: list[ir.Node]) -> Repair | None:
    written = re.fullmatch(r"\s*[(,]\s*((?:const\s+)?([\w:]+(?:\s*<.*>)?)\s*)", callee.around(param)[0])
    if callee.module is not site.code.module or written is None or not _is_declared_once(callee):
        return None
    if not all(_is_constant_use(callee, use, site.operand.kind) for use in uses) or _may_change_original(callee, param):
        return None
    change = Change(param.start - len(written[1].encode()), param.start, f"const {written[2]}& ")
    return Repair(f"Pass `{param.name}` to `{callee.function.name}` by const reference", [change])


def _is_declared_once(code: Code) -> bool:
    """A prototype, an override or a pointer to the function would have to change too."""
    module, function = code.module, code.function
    if module.wildcard_imports or (
        function.owner is not None and (function.owner.bases or b"virtual" in module.source)
    ):
        return False
    holders = (module.top_level, *module.functions)
    calls = {one.callee.end for holder in holders for one in ir.walk(holder.body, True) if isinstance(one, ir.Call)}
    named = re.finditer(rb"\b" + re.escape(function.name.encode()) + rb"\b", module.source)
    others = {one.end() for one in named} - calls - {function.name_end}
    return all(any(comment.start < end <= comment.end for comment in module.comments) for end in others)


def _is_constant_use(code: Code, use: ir.Node, kind: str | None) -> bool:
    """Whether a use compiles on a constant container."""
    user = code.consumer(use)
    match user:
        case ir.Index(owner=owner) if owner is use:
            return kind not in MAPS and _is_constant_use(code, user, "map" if _holds_maps(code, use) else None)
        case ir.ForEach(type=written) | ir.Assign(type=written) if user.target is not use:
            return written is None or not written.by_reference or "const" in code.text(user).partition(":")[0]
        case ir.Op(op="address") | ir.Assign() | ir.Attr():
            return isinstance(user, ir.Attr) and _is_constant_use(code, user, None)
        case ir.Call() if code.use(use) in ("begin", "end"):
            return code.only_reads(use) and not any(
                isinstance(one, ir.Assign) and one.type and "iterator" in one.type.name for one in code.ancestors(use)
            )
        case ir.Call() if code.use(use) == "passed":
            return _is_read(code, use) and not ((call := method_call(user)) and call[0] is use)
        case ir.Call():
            return code.only_reads(use) or (
                code.use(use) in ("push", "add", "escapes") and bool(code.operation(user)) and use in user.args
            )
    return True


def _holds_maps(code: Code, use: ir.Node) -> bool:
    element = proofs.element_of(code, proofs.type_of(code, use))
    return element is not None and code.library.types.get(element.name) in MAPS


def _may_change_original(code: Code, param: ir.Param) -> bool:
    """Whether the function writes to anything outside itself that could be the caller's container, or a part of it."""
    if code.summary.unknown_calls:
        return True
    for function in {code.function, *code.summary.callees.values()}:
        inner = code.other(function)
        for node in inner.nodes:
            if isinstance(node, ir.Name | ir.Attr) and (proofs.changes(inner, node) or inner.use(node) == "assigned"):
                written = proofs.type_of(inner, node)
                is_own = inner.is_local(node) and written is not None and not written.by_reference
                if not is_own and (written is None or param.type is None or _overlaps(written, param.type)):
                    return True
            elif isinstance(node, ir.Index) and isinstance(node.owner, ir.Index) and inner.use(node) == "assigned":
                return True
    return False


def _overlaps(one: ir.Type, other: ir.Type) -> bool:
    return one[:2] == other[:2] or any(_overlaps(part, other) for part in one.args if part.args)


RULE = Rule("copied-argument", "A container is copied into a repeated call", _DOCS, {"pass_by_value"}, _detect)
