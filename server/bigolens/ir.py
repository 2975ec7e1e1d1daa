"""The small, structured language that every source language is lowered to.

Any node may stand as a statement. `start` and `end` are offsets into `Module.source`.
Nodes compare by identity, so they can key dictionaries of facts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

THIS = "<this>"
"""The receiver of a method: `this`, or whatever a Python method calls its first parameter."""
SUPER = "<super>"
CONSTRUCTOR = "<init>"
"""The key of constructors in `Class.methods`."""
UNNAMED = "<argument"
"""How the made-up name of a destructured parameter starts."""
WHOLE_EXPORT = "module.exports"
"""The key in `Module.definitions` of what JavaScript's `require` gives in place of the module."""
RIVAL_MARK = "·"
"""In a key of `Module.imports`, between a name that an earlier import has taken and a number."""


class Type(NamedTuple):
    """A written type by its last name, less qualifiers and optionality: `const std::vector<int>&` is `vector(int)`.

    Arrays are `[]` and C++ pointers `*`, with the element as the argument.
    """

    name: str
    args: tuple[Type, ...] = ()
    by_reference: bool = False


@dataclass(slots=True, eq=False)
class Node:
    start: int
    end: int

    def children(self) -> Iterable[Node]:
        """The nodes directly inside this one. The body of a nested function is not among them."""
        return ()


def _present(*nodes: Node | None) -> list[Node]:
    return [node for node in nodes if node is not None]


@dataclass(slots=True, eq=False)
class Const(Node):
    """A number, text, truth value or null. Java and C++ characters are their code."""

    value: int | float | str | bool | None


@dataclass(slots=True, eq=False)
class Name(Node):
    id: str


@dataclass(slots=True, eq=False)
class Attr(Node):
    """`a.b`, `a?.b`, `a->b` and `a::b`. The prefix `std::` is dropped."""

    owner: Node
    name: str

    def children(self) -> Iterable[Node]:
        return (self.owner,)


@dataclass(slots=True, eq=False)
class Index(Node):
    owner: Node
    index: Node

    def children(self) -> Iterable[Node]:
        return (self.owner, self.index)


@dataclass(slots=True, eq=False)
class Slice(Node):
    owner: Node
    lower: Node | None
    upper: Node | None
    step: Node | None

    def children(self) -> Iterable[Node]:
        return _present(self.owner, self.lower, self.upper, self.step)


@dataclass(slots=True, eq=False)
class Op(Node):
    """An operator, in one spelling for all languages.

    Two operands: `+ - * / % ** << >> & | ^ @ < <= > >= == != and or in`. Every division is `/`, `>>>` is `>>`,
    `is` and `===` are `==`, `??` is `or`, `not in` is `not` around `in`, and `a < b < c` is two comparisons.
    One operand: `not neg ~ deref address delete`, and `type` for type tests. Three: `?:` (test, then, otherwise).
    Any number: `format` (interpolated text), `,` (the last operand's value) and `markup` (a JSX element).
    Casts, parentheses, `await` and unary plus leave no node. A run of `+` may have more than two operands.
    """

    op: str
    args: list[Node]
    spelled: str = ""
    """The source's own operator, where a class may give that another meaning than `op`: `is`, `//`, `<=>`."""

    def children(self) -> Iterable[Node]:
        return self.args


@dataclass(slots=True, eq=False)
class Call(Node):
    callee: Node
    args: list[Node]
    keywords: dict[str, Node] | None = None

    def children(self) -> Iterable[Node]:
        return (self.callee, *self.args, *(self.keywords or {}).values())


@dataclass(slots=True, eq=False)
class New(Node):
    """`new T(args)`, and C++'s `T x(args)` and `T<U>(args)`. For an array type the arguments are its dimensions."""

    type: Type
    args: list[Node]
    gives_pointer: bool = False

    def children(self) -> Iterable[Node]:
        return self.args


@dataclass(slots=True, eq=False)
class Literal(Node):
    """A `list`, `tuple`, `set` or `map` written out, or a destructuring target.

    A map's items are two-item tuples or spreads; JavaScript objects are maps whose plain keys are `Const`.
    Java's and C++'s braces are a `list`.
    """

    kind: str
    items: list[Node]

    def children(self) -> Iterable[Node]:
        return self.items


@dataclass(slots=True, eq=False)
class Spread(Node):
    value: Node

    def children(self) -> Iterable[Node]:
        return (self.value,)


@dataclass(slots=True, eq=False)
class Build(Node):
    """A comprehension: a `list`, `set`, `map` or `iterator` of what the `Yield` inside its loops gives."""

    kind: str
    body: list[Node]

    def children(self) -> Iterable[Node]:
        return self.body


@dataclass(slots=True, eq=False)
class Lambda(Node):
    """Creating a closure. A nested named function is an `Assign` of one."""

    function: Function
    copied: tuple[str, ...] = ()
    """The names that it captures by value, if they are variables of a function around it."""


@dataclass(slots=True, eq=False)
class Assign(Node):
    """An assignment or declaration; also an expression. `x++` has `op` "+", the value 1 and `postfix`."""

    target: Node
    value: Node | None
    op: str | None = None
    type: Type | None = None
    postfix: bool = False

    def children(self) -> Iterable[Node]:
        return _present(self.target, self.value)


@dataclass(slots=True, eq=False)
class If(Node):
    """Also `switch` and `match`, as a chain."""

    test: Node
    then: list[Node]
    otherwise: list[Node]

    def children(self) -> Iterable[Node]:
        return (self.test, *self.then, *self.otherwise)


@dataclass(slots=True, eq=False)
class Loop(Node):
    """`while`, `do` and three-part `for`, whose initialiser stands before it. `update` also runs after `continue`."""

    test: Node | None
    body: list[Node]
    update: list[Node]
    test_first: bool = True

    def children(self) -> Iterable[Node]:
        return (*_present(self.test), *self.body, *self.update)


@dataclass(slots=True, eq=False)
class ForEach(Node):
    """`over_keys` is JavaScript's `for … in`."""

    target: Node
    iterable: Node
    body: list[Node]
    type: Type | None = None
    over_keys: bool = False

    def children(self) -> Iterable[Node]:
        return (self.target, self.iterable, *self.body)


@dataclass(slots=True, eq=False)
class Return(Node):
    value: Node | None
    raises: bool = False

    def children(self) -> Iterable[Node]:
        return _present(self.value)


@dataclass(slots=True, eq=False)
class Jump(Node):
    """`break` or `continue`; `outward` counts the loops that a label skips. Leaving a `switch` leaves no node."""

    breaks: bool
    outward: int = 0


@dataclass(slots=True, eq=False)
class Yield(Node):
    """`yield from` and `yield*` give a `Spread`; a map comprehension gives a two-item tuple."""

    value: Node | None

    def children(self) -> Iterable[Node]:
        return _present(self.value)


@dataclass(slots=True, eq=False)
class Try(Node):
    body: list[Node]
    handlers: list[list[Node]]
    final: list[Node]

    def children(self) -> Iterable[Node]:
        return (*self.body, *(node for handler in self.handlers for node in handler), *self.final)


@dataclass(slots=True, eq=False)
class Opaque(Node):
    """Syntax without a lowering. `hides_cost` marks what may repeat unseen: a syntax error, `goto`, a loop macro."""

    parts: list[Node]
    hides_cost: bool = False

    def children(self) -> Iterable[Node]:
        return self.parts


class NameOf(Node):
    """Stands for a whole call or a recursion of a function, at its name, wherever edits move that."""

    __slots__ = ("_function",)
    start = property(attrgetter("_function.name_start"))
    end = property(attrgetter("_function.name_end"))

    def __init__(self, function: Function) -> None:
        self._function = function


@dataclass(slots=True, eq=False)
class Param:
    """A destructured parameter gets a made-up name, and an `Assign` at the top of the body takes it apart."""

    name: str
    start: int
    end: int
    type: Type | None = None
    default: Node | None = None
    variadic: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Function:
    """A function, method or lambda. `params` leaves out the receiver; `name` is empty where there is none."""

    name: str
    qualified_name: str
    start: int
    end: int
    name_start: int
    name_end: int
    module: Module
    params: list[Param] = field(default_factory=list)
    body: list[Node] = field(default_factory=list)
    locals: set[str] = field(default_factory=set)
    """Parameters and the names declared here; any other name belongs to a scope further out."""
    returns: Type | None = None
    decorators: list[Node] = field(default_factory=list)
    managers: list[Node] = field(default_factory=list)
    """The statements that stand for the items of a `with`, each before the statements of its body."""
    owner: Class | None = None
    outer: Function | None = None
    is_static: bool = False
    is_abstract: bool = False
    is_virtual: bool = True
    """Whether a subclass may override it. In C++ a method also is where the one that it overrides is."""
    is_property: bool = False
    is_setter: bool = False
    is_generator: bool = False
    has_syntax_error: bool = False

    def encloses(self, inner: Function | None) -> bool:
        """Whether `inner` is this function, or is nested in it at any depth."""
        while inner and inner is not self:
            inner = inner.outer
        return inner is self

    def sees_local(self, name: str) -> bool:
        """Whether this function or one around it declares the name."""
        return name in self.locals or (self.outer is not None and self.outer.sees_local(name))

    def is_outer_variable(self, name: str) -> bool:
        """Whether a function around this one declares the name, and not as a parameter."""
        holder = self
        while name not in holder.locals and holder.outer is not None:
            holder = holder.outer
        return holder is not self and name in holder.locals and all(param.name != name for param in holder.params)


@dataclass(slots=True, eq=False, repr=False)
class Variable:
    """A field or a module-level variable, with each plain assignment to it: the value and the function holding it."""

    name: str
    type: Type | None = None
    assignments: list[tuple[Node, Function]] = field(default_factory=list)
    is_static: bool = False
    is_reassigned: bool = False
    """Whether anything but one initialiser at class or module level writes it (`+=`, `cin >>`, a constructor)."""


@dataclass(slots=True, eq=False, repr=False)
class Class:
    """A class, struct, record, enum or interface."""

    name: str
    qualified_name: str
    start: int
    end: int
    module: Module
    bases: list[Type] = field(default_factory=list)
    methods: dict[str, list[Function]] = field(default_factory=dict)
    fields: dict[str, Variable] = field(default_factory=dict)
    outer: Class | None = None
    is_interface: bool = False
    is_record: bool = False
    """Its instances are compared and hashed field by field, with no methods written for that."""
    is_partial: bool = False
    """Holds the C++ method bodies of a class declared in another file, which is its one base."""
    is_alias: bool = False
    """Another name for its one base. It is among the module's definitions, for other files, but not its classes."""


class Import(NamedTuple):
    """`source` as written (`..pkg.mod`, `java.util`, `./x`, `x.h`); `name` is None for the whole module."""

    source: str
    name: str | None


class Comment(NamedTuple):
    """A comment or docstring. The cost analysis never reads one."""

    start: int
    end: int


class Mistake(NamedTuple):
    """Something that surely keeps the file from compiling. `message` names the cause, in lower case."""

    start: int
    end: int
    message: str


@dataclass(slots=True, eq=False, repr=False)
class Module:
    path: str
    language: str
    source: bytes
    """UTF-8."""
    dialect: str = ""
    """The file's own language where it is read as another: `c`, whose `language` is `cpp`."""
    top_level: Function = field(init=False)
    """The statements outside functions, and the initialisers of class-level variables' `assignments`."""
    functions: list[Function] = field(default_factory=list)
    """Every function that has a name and a body, nested ones too, in source order."""
    initialisers: list[Function] = field(default_factory=list)
    """The code that is in neither `top_level` nor a function's body, as nameless functions that nothing calls.

    Each is a field's declaration (an `Assign` with its type), a static or instance block, a Python class's body,
    an enum constant, a default argument, a decorator, or the arguments of a base class.
    """
    classes: list[Class] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)
    """What a bare name means at module level: overloads, classes (nested ones too) and variables."""
    imports: dict[str, Import] = field(default_factory=dict)
    wildcard_imports: list[str] = field(default_factory=list)
    """Sources whose every name is visible: `import *`, `import a.b.*`, `#include "x.h"`, `export *`."""
    type_qualifiers: dict[str, str] = field(default_factory=dict)
    """What stood before a type's last name: `models` for `models.Order`."""
    type_bounds: dict[str, Type | None] = field(default_factory=dict)
    """What each type parameter extends."""
    declared_only: set[str] = field(default_factory=set)
    """C++ functions and classes that are announced here, and may be defined in another file."""
    macro_uses: dict[tuple[int, int], str] = field(default_factory=dict)
    """The name of each expanded macro, by the span of its use. Every node that comes from it has that span."""
    package: str = ""
    comments: list[Comment] = field(default_factory=list)
    find_mistakes: Callable[[Module], list[Mistake]] | None = None

    def __post_init__(self) -> None:
        self.top_level = Function("", "", 0, len(self.source), 0, 0, self)

    @property
    def syntax_errors(self) -> list[Mistake]:
        """Empty for valid code, and where it cannot be told. Each use reads the text again."""
        return self.find_mistakes(self) if self.find_mistakes else []

    def text(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")


class External(NamedTuple):
    """A dotted name from outside the workspace, such as `heapq.heappush`."""

    name: str


Definition = list[Function] | Class | Variable | Module | External


def walk(nodes: Iterable[Node], into_functions: bool = False) -> Iterator[Node]:
    """Every node in source order, without recursion."""
    pending = list(nodes)[::-1]
    while pending:
        node = pending.pop()
        yield node
        inside = node.function.body if into_functions and isinstance(node, Lambda) else node.children()
        if inside:
            pending.extend(reversed(inside))  # type: ignore[call-overload]
