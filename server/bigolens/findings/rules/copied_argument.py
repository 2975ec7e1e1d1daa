"""A container is copied into a call that only reads it."""

from bigolens import ir
from bigolens.facts import roles
from bigolens.facts.access import is_const
from bigolens.facts.syntax import path_of
from bigolens.facts.uses import Use
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import Rule, Waste
from bigolens.findings.sites import Site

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

**Quick fix:** a `const` reference, for a function that only reads the container and cannot change the original
meanwhile. It must be declared once, in this file, and its items must be plain values or records.
"""


def _detect(site: Site) -> Waste | None:
    home, argument = site.home, site.work.node
    call = home.parents.get(argument)
    function = home.callees.get(call) if call is not None else None
    if function is None or not isinstance(call, ir.Call) or not site.is_same or not site.is_direct:
        return None
    callee, param = home.other(function), function.params[call.args.index(argument)]
    uses = callee.mentions(ir.Name(0, 0, param.name))
    if not function.name or (param.type is not None and param.type.name.endswith(tuple(roles.VIEW_TYPES))):
        return None
    problem = f"{home.quoted(argument)} is copied into `{function.name}` {site.when}"
    if not all(_is_read(callee, use) for use in uses):
        result = home.parents.get(call)
        is_replaced = isinstance(result, ir.Assign) and path_of(result.target) == path_of(argument) != ""
        return Waste(argument, problem, "Hand it over with `std::move`", site.after()) if is_replaced else None
    remedy = f"Take `{param.name}` by const reference"
    return Waste(argument, problem, remedy, site.after(), lambda fixes: fixes.pass_by_reference(callee, param))


def _is_read(code: FunctionCode, use: ir.Node) -> bool:
    """Whether a use leaves the container, and each row of it, as it is."""
    user = code.consumer(use)
    if isinstance(user, ir.Index) and user.owner is use and code.use(use) == "at":
        return not code.changes(user) and (not isinstance(code.consumer(user), ir.Index) or _is_read(code, user))
    if code.use(use) == Use.PASSED and isinstance(user, ir.Call) and use in user.args:
        params = code.callees[user].params[user.args.index(use) :]
        return bool(params) and not _can_write(code.other(code.callees[user]), params[0])
    return code.only_reads(use)


def _can_write(code: FunctionCode, param: ir.Param) -> bool:
    is_shared = param.type is None or param.type.by_reference or param.type.name in ("*", "[]")
    return is_shared and not is_const(code.function, param)


RULE = Rule("copied-argument", "A container is copied into a repeated call", _DOCS, {"pass_by_value"}, _detect)
