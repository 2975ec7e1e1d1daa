"""An accumulator is copied whole each time that it grows."""

from bigolens import ir
from bigolens.bounds.algebra import Measure, Size, of
from bigolens.facts import roles
from bigolens.facts.syntax import excerpt, holds, inside, items_of, method_call, path_of
from bigolens.facts.uses import Use
from bigolens.findings.code import FunctionCode
from bigolens.findings.rule import DOUBTFUL, Rule, Waste
from bigolens.findings.sites import Site

_DOCS = """
Each pass makes a new copy of everything gathered so far: `xs = xs + [x]`, `sum(lists, [])`, a spread or `concat` in
`reduce`, `+=` on a Java string or on text in a Python field, `s = s + x` in C++, `Arrays.copyOf`, `pd.concat` or
`np.append`. A method that adds its argument to a field in this way is repeated by its calls.

```java
class Export {
    static String lines(List<String> rows) {
        String text = "";
        for (String row : rows) {
            text += row + "\\n";
        }
        return text;
    }
}
```

Add to one collection in place, or gather the parts and join them once. There is no warning where the code keeps each
version, as it then needs the copies, or for text that the language extends in place.

**Quick fix:** a `StringBuilder` in Java, and adding in place in Python and C++, for a local variable of a known type
that nothing else can see while it grows.
"""
_STEPS = {"concat", "spread", "union", "copy", "to_list", "copy_to_length", "extend", "sum_lists", "join_text"}


def _detect(site: Site) -> Waste | None:
    home, node = site.home, site.work.node
    if site.work.rule == "sum_lists":
        return _sum_of_lists(site)
    if not site.is_direct or not _copies_whole(site) or (site.is_across_calls and not site.is_own):
        return None
    accumulator = next((part for part in _copied(home, node) if _comes_back(site, part)), None)
    is_fold = site.loop.node is node and site.work.rule == "concat"
    if not is_fold and (accumulator is None or _keeps_versions(site, accumulator) or _is_in_place(site, accumulator)):
        return None
    if site.work.rule in ("copy", "to_list") and not path_of(accumulator):
        return None
    if accumulator is not None and not _keeps_growing(site, accumulator):
        return None
    name = home.quoted(accumulator) if accumulator is not None else "the result so far"
    problem = f"{home.quoted(node)} copies all of {name} {site.when}"
    after = site.after(once=site.work.factor)
    weight = DOUBTFUL * _is_seldom_long(site)
    also = [user for user in home.users(node) if home.operation(user) == "copy"]
    return Waste(
        node,
        problem,
        _remedy(site),
        after,
        lambda fixes: fixes.grow_in_place(site, accumulator),
        also=also,
        about=name,
        variable=accumulator,
        weight=weight,
        grows=True,
    )


def _is_seldom_long(site: Site) -> bool:
    """A tuple is as a rule a record, and a method that copies a list in order to add to it means to."""
    return _kind(site) == "tuple" or (site.is_across_calls and _kind(site) not in ("string", "table", "array"))


def _copies_whole(site: Site) -> bool:
    """Not where the language saves the copy, or where doubling makes copies rare."""
    node, kind, library = site.work.node, _kind(site), site.home.library
    if (kind == "table" and not isinstance(node, ir.Call)) or (kind == "string" and library.joins_text_lazily):
        return False
    if isinstance(node, ir.Assign) and site.work.rule == "extend":
        return False
    if isinstance(node, ir.Assign) and kind not in ("string", "tuple") and not library.copies_text_to_append:
        return False
    return not any(isinstance(one, ir.Op) and one.op in ("*", "<<", ">>", "/") for one in _new_length(site))


def _keeps_growing(site: Site, accumulator: ir.Node) -> bool:
    if _is_entry_of_pass(site, accumulator) or _is_field_of_item(site, accumulator):
        return False
    if site.is_across_calls and not _takes_input_in(site, accumulator):
        return False
    is_reset = site.at_home.is_reset(accumulator, site.work.node) or _helper_starts_anew(site, accumulator)
    return not (is_reset or _copies_on_write(site, accumulator) or site.is_kept_short(accumulator))


def _helper_starts_anew(site: Site, accumulator: ir.Node) -> bool:
    """As one does that keeps the current line."""
    home = site.home
    values = (one.value for one in home.definitions(accumulator) if isinstance(one, ir.Assign) and not one.op)
    return not site.is_own and any(value and not home.mentions(accumulator, inside(value)) for value in values)


def _is_entry_of_pass(site: Site, accumulator: ir.Node) -> bool:
    """Whether it is the entry for the loop's own item, and so another one in each pass."""
    loop, call = site.loop.node, method_call(accumulator)
    key = accumulator.index if isinstance(accumulator, ir.Index) else call.args[0] if call and call.args else None
    if key is None or not isinstance(loop, ir.ForEach) or not site.is_own:
        return False
    return path_of(key) == path_of(loop.target) != ""


def _is_field_of_item(site: Site, accumulator: ir.Node) -> bool:
    """Each item has its own. What is further from it, such as its parent's list, may be shared."""
    match accumulator:
        case ir.Attr(owner=ir.Name() as item) | ir.Index(owner=ir.Name() as item, index=ir.Const()) if site.is_own:
            loop, code = site.loop.node, site.code
            if isinstance(loop, ir.ForEach):
                return path_of(loop.target) == item.id and code.definitions(item) == [loop]
            callbacks = [one.function for one in loop.children() if isinstance(one, ir.Lambda)]
            # A fold's callback is given the accumulator first.
            position = int(code.operation(loop) == "fold")
            items = [param for one in callbacks for param in one.params[position : position + 1]]
            return code.any_parameter(item) in items and not code.definitions(item)
    return False


def _takes_input_in(site: Site, accumulator: ir.Node) -> bool:
    """A method makes its state longer with what it is given or reads. Any other copy leaves it about as it was."""
    node, home = site.work.node, site.home
    is_removal = isinstance(node, ir.Op) and node.op == "-"
    is_fed = site.work.rule == "copy_to_length" or any(home.is_local(one) for one in inside(node))
    return site.work.rule not in ("copy", "to_list") and not is_removal and is_fed and not home.is_local(accumulator)


def _kind(site: Site) -> str | None:
    """The kind of the result, which tells more than that of either operand of `+`."""
    operation, kind = site.home.summary.operations.get(site.work.node, ("", None))
    return kind if operation == "concat" else site.operand.kind


def _new_length(site: Site) -> list[ir.Node]:
    """How the length of a resized array is worked out. Scaling it makes the copies rare."""
    node = site.work.node
    if site.work.rule != "copy_to_length" or not isinstance(node, ir.Call):
        return []
    return inside(node.args[-1], *site.home.definitions(node.args[-1]))


def _sum_of_lists(site: Site) -> Waste | None:
    node = site.work.node
    lists = site.home.source_of(node.args[0]) if isinstance(node, ir.Call) else node
    count = of(Size(Measure.GUESS, f"len({excerpt(site.home.module, lists)})"))
    problem = f"{site.home.quoted(node)} copies the total so far for each list"
    return Waste(node, problem, "Use `itertools.chain.from_iterable`", count, cost=count * count)


def _remedy(site: Site) -> str:
    kind, written = _kind(site), site.home.text(site.work.node)
    if kind == "string" and (remedy := site.home.library.text_remedy):
        return remedy
    if kind == "table" and site.work.rule == "copy":
        # It drops or alters rows, and there is nothing to join.
        return "Gather the changes and make them in one call"
    if kind in ("string", "table", "tuple", "array") or any(name in written for name in roles.BUFFER_TYPES):
        return "Gather the parts in a list and join them once"
    return "Add to it in place"


def _copied(code: FunctionCode, node: ir.Node) -> list[ir.Node]:
    """The operands that an expression copies whole into its result."""
    match node:
        case ir.Assign(target=target, op="+" | "|") if code.operation(node) == "concat":
            return [target]
        case ir.Op(op="+" | "|" | "-" | "format", args=args):
            return [one for arg in args for one in (_copied(code, arg) if isinstance(arg, ir.Op) else [arg])]
        case ir.Op(op="or", args=[first, _]):
            return [first]
        case ir.Literal(items=items) if not _has_fixed_keys(node):
            spread = [one.value for one in items if isinstance(one, ir.Spread)]
            return [part for one in spread for part in (_copied(code, one) if isinstance(one, ir.Op) else [one])]
        case ir.Call(args=args) | ir.New(args=args):
            is_onto_empty = len(args) > 2 and _is_empty_literal(args[0])
            return _copied_by_call(code, node) if code.operation(node) != "extend" or is_onto_empty else []
    return []


def _copied_by_call(code: FunctionCode, node: ir.Call | ir.New) -> list[ir.Node]:
    listed = [one for arg in node.args for one in items_of(arg)]
    if call := method_call(node):
        return [*(_copied(code, call.receiver) if isinstance(call.receiver, ir.Op) else [call.receiver]), *listed]
    return listed


def _is_empty_literal(node: ir.Node) -> bool:
    return isinstance(node, ir.Literal) and not node.items


def _has_fixed_keys(node: ir.Literal) -> bool:
    """A record with some of its fields replaced does not grow."""
    pairs = [one for one in node.items if isinstance(one, ir.Literal)]
    is_single = len(node.items) - len(pairs) == 1
    return node.kind == "map" and is_single and all(isinstance(pair.items[0], ir.Const) for pair in pairs)


def _comes_back(site: Site, part: ir.Node) -> bool:
    """Whether the copy takes the place of `part` in the next pass."""
    home, node = site.home, site.work.node
    if isinstance(node, ir.Assign):
        return site.is_own or not home.is_local(part)
    if site.is_recursion and site.is_own and site.loop.rule == "decrease" and part in home.self_calls:
        return len(home.self_calls) == 1 or not any(call is not part and holds(node, call) for call in home.self_calls)
    if _takes_place_of(site, home, node, part):
        return site.is_own or not home.is_local(part)
    return not site.is_own and _comes_back_through_helper(site, part)


def _comes_back_through_helper(site: Site, part: ir.Node) -> bool:
    """Whether a helper returns the copy of its parameter, and the loop hands it that result next."""
    home, node, call = site.home, site.work.node, site.anchor
    if not isinstance(call, ir.Call) or not home.parameter(part):
        return False
    if not any(isinstance(_receiver_of(home, one), ir.Return) for one in _versions(home, node)):
        return False
    position = [param.name for param in home.function.params].index(path_of(part))
    if call is site.loop.node:
        return position == 0 and site.is_changed
    return position < len(call.args) and _takes_place_of(site, site.code, call, call.args[position])


def _takes_place_of(site: Site, code: FunctionCode, node: ir.Node, part: ir.Node) -> bool:
    for version in _versions(code, node):
        match user := _receiver_of(code, version):
            case ir.Assign(target=target) if _is_same_place(code, target, part):
                return True
            case ir.Return() if isinstance(site.loop.node, ir.Call) and not site.is_recursion:
                callback = next((one for one in code.ancestors(user) if isinstance(one, ir.Lambda)), None)
                first = [param.name for param in callback.function.params[:1]] if callback else []
                if code.operation(site.loop.node) == "fold" and path_of(part) in first:
                    return True
            case ir.Call(args=args) if user in code.self_calls and site.loop.rule == "decrease":
                names = [
                    param.name for param, arg in zip(code.function.params, args, strict=False) if holds(arg, version)
                ]
                if path_of(part) in names:
                    return True
    return False


def _is_same_place(code: FunctionCode, target: ir.Node, part: ir.Node) -> bool:
    if isinstance(target, ir.Index) and (call := method_call(part)) and call.name in roles.VALUE_FOR and call.args:
        return (code.text(target.owner), code.text(target.index)) == (code.text(call.receiver), code.text(call.args[0]))
    return code.text(target) == code.text(part)


def _versions(code: FunctionCode, node: ir.Node) -> list[ir.Node]:
    """A new collection, and the mentions of the variable that first holds it."""
    user = _receiver_of(code, node)
    is_named = isinstance(user, ir.Assign) and code.only_definition(user.target) is user
    return [node, *code.mentions(user.target)] if is_named and isinstance(user, ir.Assign) else [node]


def _receiver_of(code: FunctionCode, node: ir.Node) -> ir.Node | None:
    user = code.consumer(node)
    while user is not None and (isinstance(user, ir.Op) or code.operation(user) in ("concat", "put", "add", "copy")):
        if isinstance(user, ir.Assign):
            break
        user = code.consumer(user)
    return user


def _keeps_versions(site: Site, accumulator: ir.Node) -> bool:
    """Whether a pass stores, prints or looks up the whole accumulator, which then has to be made."""
    home = site.home
    copying = home.statement_of(site.work.node)
    others = [one for one in _versions(home, site.work.node)[1:] if not isinstance(home.consumer(one), ir.Assign)]
    for use in (*home.mentions(accumulator, site.at_home.body), *others):
        user = home.consumer(use)
        is_key = isinstance(user, ir.Call | ir.Index) and use in (
            user.args if isinstance(user, ir.Call) else [user.index]
        )
        if (
            holds(copying, use)
            or home.use(use) in (Use.ASSIGNED, Use.RETURNED, "size", "concat")
            or _is_extended(home, use)
        ):
            continue
        if _is_in_other_branch(home, use, copying):
            continue
        if (is_key and _kind(site) == "string") or not (home.only_reads(use) or home.changes(use)):
            return True
    return False


def _is_in_other_branch(code: FunctionCode, use: ir.Node, copying: ir.Node) -> bool:
    """Whether it waits for a case of its own, such as the end of the input."""
    own, copies = ([one for one in code.ancestors(node) if isinstance(one, ir.If)] for node in (use, copying))
    return bool(set(own) - set(copies)) and bool(set(copies) - set(own))


def _is_extended(code: FunctionCode, use: ir.Node) -> bool:
    """Whether this mention is copied into the next version, on another path."""
    user = code.consumer(use)
    receiver = _receiver_of(code, user) if user is not None else None
    return isinstance(user, ir.Op) and isinstance(receiver, ir.Assign) and path_of(receiver.target) == path_of(use)


def _copies_on_write(site: Site, accumulator: ir.Node) -> bool:
    """`if (shared) items = new ArrayList<>(items)` makes one copy, after which the collection is not shared."""
    code = site.home
    statement = code.parents.get(site.work.node)
    is_self_copy = isinstance(statement, ir.Assign) and path_of(statement.target) == path_of(accumulator)
    is_plain = site.work.rule in ("copy", "to_list") or len(list(site.work.node.children())) == 1
    return is_self_copy and is_plain and isinstance(code.parents.get(statement or accumulator), ir.If)


def _is_in_place(site: Site, accumulator: ir.Node) -> bool:
    """CPython extends the text of `s = s + x` where it lies."""
    node = site.work.node
    is_pair = isinstance(node, ir.Op) and node.op == "+" and len(node.args) == 2 and node.args[0] is accumulator
    is_assigned = isinstance(site.home.parents.get(node), ir.Assign) and isinstance(accumulator, ir.Name)
    return site.home.library.extends_text_in_place and _kind(site) == "string" and is_pair and is_assigned


RULE = Rule(
    "growing-copy", "An accumulator is copied each time that it grows", _DOCS, _STEPS, _detect, across_calls=True
)
