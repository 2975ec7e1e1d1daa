"""What a function does with each of its parameters, for all that a type leaves open."""

from dataclasses import dataclass, field

from bigolens import ir
from bigolens.facts.syntax import last_name, method_call
from bigolens.measure.subject import Subject

_ARITHMETIC = frozenset(("-", "*", "/", "%", "**", "<<", ">>", "&", "^", "neg", "~"))
_ORDERINGS = frozenset(("<", "<=", ">", ">="))
_LENGTHS = frozenset(("len", "length", "size"))
_SAME_ITEMS = frozenset(
    (
        "sorted",
        "reversed",
        "list",
        "tuple",
        "set",
        "deque",
        "iter",
        "from",
        "slice",
        "copy",
        "sort",
        "toSorted",
        "filter",
    )
)
_ONE_ITEM = frozenset(("get", "at", "pop", "shift", "popleft", "heappop", "front", "back", "charAt", "getFirst"))
_READ_ALL = frozenset(("sum", "min", "max", "any", "all", "Counter", "accumulate", "pairwise", "heapify", "join"))
_TAKE_NUMBERS = frozenset(("range", "xrange", "abs", "sqrt", "isqrt", "floor", "ceil", "divmod", "pow", "gcd", "Array"))
_TAKE_LETTERS = frozenset(("ord", "charCodeAt"))
_WITH_CALLBACK = frozenset(("forEach", "map", "filter", "some", "every", "find", "findIndex", "flatMap"))
_COMPARING = frozenset(("sort", "toSorted", "sorted"))


@dataclass(slots=True, eq=False)
class Use:
    """The uses of one value, of any of a collection's items, or of one field."""

    item: "Use | None" = None
    fields: dict[str, "Use"] = field(default_factory=dict)
    keys: dict[str, "Use"] = field(default_factory=dict)
    """By the texts that subscript it."""
    methods: set[str] = field(default_factory=set)
    width: int = 0
    """The items that constant subscripts and unpacking ask for."""
    is_walked: bool = False
    """It is gone through, or subscripted by a variable."""
    has_length: bool = False
    is_number: bool = False
    is_bit: bool = False
    """It is tested for being 0 or 1."""
    is_text: bool = False
    is_called: bool = False
    is_keyed: bool = False
    """Its keys are gone through."""
    is_link: bool = False
    """It takes the place of the value whose field it is, as in `node = node.next`."""

    def items(self) -> "Use":
        self.item = self.item or Use()
        return self.item

    def walked(self) -> "Use":
        self.is_walked = True
        return self.items()


class Uses:
    """A name stands for the first thing that is bound to it. Closures share the names of the function around them."""

    def __init__(self, subject: Subject, entry: ir.Function) -> None:
        self._subject = subject
        self._names: dict[ir.Function, dict[str, Use]] = {entry: {param.name: Use() for param in entry.params}}
        self.parameters = dict(self._names[entry])
        self._own_fields: dict[str, Use] = {}
        self._closures: dict[str, ir.Function] = {}
        self.attributes: dict[str, None] = {}
        """The fields that are read on anything but the receiver, in order."""
        # A closure or helper is often written before the call that shows what it is given.
        for function in [entry, *subject.reached()] * 2:
            self._scope = self._names.setdefault(function, {})
            self._callees = subject.store.summary(function).callees
            nodes = list(ir.walk(function.body, into_functions=True))
            self._called = {node.callee for node in nodes if isinstance(node, ir.Call)}
            for node in nodes:
                self._note(node)

    def _note(self, node: ir.Node) -> None:
        match node:
            case ir.Assign(target=ir.Name(id=name), value=ir.Lambda(function=closure)):
                self._closures[name] = closure
            case ir.Assign(op=None, target=target, value=ir.Node() as value):
                self._assign(target, value)
            case ir.Assign(op=str(op), target=target, value=ir.Node() as value):
                self._operate(op, [target, value])
            case ir.ForEach():
                self._iterate(node.target, node.iterable, node.over_keys)
            case ir.If(test=test) | ir.Loop(test=ir.Node() as test):
                self._of(test).is_bit = True
            case ir.Op():
                self._operate(node.op, node.args)
            case ir.Call():
                self._call(node)
            case ir.Spread(value=value):
                self._of(value).walked()
            case ir.Index() | ir.Slice() | ir.Attr():
                self._of(node)

    def _of(self, node: ir.Node) -> Use:
        """A new record for a value that does not come from a parameter."""
        match node:
            case ir.Name(id=name):
                return self._scope.get(name) or Use()
            case ir.Attr() if node not in self._called:
                return self._field(node)
            case ir.Index(owner=owner, index=index):
                return self._item(self._of(owner), index)
            case ir.Slice(owner=owner):
                self._of(owner).has_length = True
                return self._of(owner)
            case ir.Literal(kind="list", items=[ir.Spread(value=value)]) | ir.Op(op="deref", args=[value]):
                return self._of(value)
            case ir.Call():
                return self._result(node)
        return Use()

    def _field(self, node: ir.Attr) -> Use:
        if isinstance(node.owner, ir.Name) and node.owner.id == ir.THIS:
            return self._own_fields.get(node.name) or Use()
        owner = self._of(node.owner)
        if node.name in _LENGTHS:
            owner.has_length = True
            return Use()
        self.attributes[node.name] = None
        return owner.fields.setdefault(node.name, Use())

    def _item(self, owner: Use, index: ir.Node) -> Use:
        match index:
            case ir.Const(value=str(key)):
                return owner.keys.setdefault(key, Use())
            case ir.Const(value=int(position)):
                owner.width = max(owner.width, position + 1)
                return owner.items()
        self._of(index).is_number = True
        return owner.walked()

    def _result(self, call: ir.Call) -> Use:
        name, method = last_name(call.callee), method_call(call)
        is_own = method is not None and name not in ("from", "heappop")
        source = method.receiver if method and is_own else next(iter(call.args), None)
        if source is None:
            return Use()
        if name in _SAME_ITEMS:
            self._of(source).walked()
            return self._of(source)
        if name in _ONE_ITEM:
            return self._item(self._of(source), call.args[0]) if is_own and call.args else self._of(source).items()
        return self._of(source).walked() if name in ("values", "items", "entries") else Use()

    def _assign(self, target: ir.Node, value: ir.Node) -> None:
        if isinstance(target, ir.Literal) and isinstance(value, ir.Literal) and target.kind != "map":
            for left, right in zip(target.items, value.items, strict=False):
                self._assign(left, right)
            return
        if isinstance(value, ir.Attr) and self._of(value.owner) is self._of(target):
            self._of(value).is_link = True
        if not isinstance(value, ir.Const | ir.Op | ir.Build):
            self._bind(target, self._of(value), self._scope)

    def _bind(self, target: ir.Node, use: Use, scope: dict[str, Use]) -> None:
        match target:
            case ir.Name(id=name):
                scope.setdefault(name, use)
            case ir.Attr(owner=ir.Name(id=ir.THIS), name=name):
                self._own_fields.setdefault(name, use)
            case ir.Literal(kind="map", items=entries):
                for entry in entries:
                    match entry:
                        case ir.Literal(items=[ir.Const(value=str(key)), inner]):
                            self._bind(inner, use.fields.setdefault(key, Use()), scope)
            case ir.Literal(items=items):
                use.width = max(use.width, len(items))
                for item in items:
                    self._bind(item, use.items(), scope)

    def _iterate(self, target: ir.Node, iterable: ir.Node, over_keys: bool = False) -> None:
        name = last_name(iterable.callee) if isinstance(iterable, ir.Call) else None
        parts = target.items if isinstance(target, ir.Literal) else []
        if isinstance(iterable, ir.Call) and name == "enumerate" and parts and iterable.args:
            self._iterate(parts[-1], iterable.args[0])
        elif isinstance(iterable, ir.Call) and name in ("zip", "pairwise") and parts and iterable.args:
            for part, source in zip(parts, iterable.args * len(parts), strict=False):
                self._iterate(part, source)
        elif name in ("values", "items", "entries"):
            self._bind(parts[-1] if parts and name != "values" else target, self._of(iterable), self._scope)
        elif over_keys:
            self._of(iterable).is_keyed = True
        else:
            self._bind(target, self._of(iterable).walked(), self._scope)

    def _operate(self, op: str, operands: list[ir.Node]) -> None:
        constants = [each.value for each in operands if isinstance(each, ir.Const)]
        has_text = any(isinstance(each, str) for each in constants)
        has_number = any(type(each) in (int, float) for each in constants)
        for use in map(self._of, operands if op in ("not", "and", "or") else operands[:1] if op == "?:" else ()):
            use.is_bit = True
        if op == "in":
            self._of(operands[1]).walked()
        for use in map(self._of, operands if op in _ARITHMETIC or op in (*_ORDERINGS, "==", "!=", "+") else ()):
            use.is_text |= has_text
            use.is_bit |= op in ("==", "!=", "^") and any(each in (0, 1) for each in constants)
            use.is_number |= not has_text and (has_number or op in _ARITHMETIC or op in _ORDERINGS)

    def _call(self, call: ir.Call) -> None:
        name, method = last_name(call.callee) or "", method_call(call)
        given = [self._of(each) for each in call.args]
        receiver = self._of(method.receiver) if method else Use()
        receiver.methods.add(name)
        receiver.has_length |= name in _LENGTHS
        if isinstance(call.callee, ir.Name):
            self._of(call.callee).is_called = True
        for use in given:
            use.has_length |= name in _LENGTHS
            use.is_keyed |= name in ("keys", "values", "entries")
            use.is_number |= name in _TAKE_NUMBERS
            use.is_text |= name in _TAKE_LETTERS
        if len(given) == 1 and name in _READ_ALL:
            given[0].walked().is_text |= name == "join"
        self._result(call)
        self._pass_items(name, receiver if method or not given else given[0], call)
        if callee := self._closures.get(name) or self._callees.get(call):
            self._pass_arguments(callee, call)

    def _pass_items(self, name: str, collection: Use, call: ir.Call) -> None:
        positions = (
            (0,) if name in _WITH_CALLBACK else (1,) if name == "reduce" else (0, 1) if name in _COMPARING else ()
        )
        for callback in (*call.args, *(call.keywords or {}).values()):
            if isinstance(callback, ir.Lambda):
                for position, param in enumerate(callback.function.params):
                    if position in positions:
                        self._scope.setdefault(param.name, collection.walked())

    def _pass_arguments(self, callee: ir.Function, call: ir.Call) -> None:
        is_closure = callee.outer is not None and callee.outer is not callee.module.top_level
        scope = self._scope if is_closure else self._names.setdefault(callee, {})
        for param, argument in zip(callee.params, call.args, strict=False):
            if isinstance(argument, ir.Attr) and scope.get(param.name) is self._of(argument.owner):
                self._of(argument).is_link = True
            elif not isinstance(argument, ir.Const | ir.Op):
                given = self._of(argument)
                # A helper that is called with two arguments in turn uses the items of both alike.
                first = scope.setdefault(param.name, given)
                given.item = given.item or first.item
