"""What one mention of a collection can do to it. Every form that is not listed here lets the collection escape."""

import re
from enum import Enum, auto

from bigolens import ir
from bigolens.facts.syntax import COMPARISONS, inside, path_of
from bigolens.facts.types import LibraryCall, Types
from bigolens.library.exact import MUTATORS, VIEWS, Family, Member

_NEW = (Member.COPY, Member.MAPPED, Member.TEXTS, Member.COLLECTED)
_CONSTANT_ITEM = re.compile(r"for\s*\(\s*const\b")
_PLAIN_OPERATORS = ("+", "-", "*", "/", "%", "&", "|", "^", "<<", "neg", "~", "not", "and", "or")


class Access(Enum):
    BIND = auto()
    READ_ITEMS = auto()
    """Any collection with the same items in the same order gives the same result."""
    READ = auto()
    APPEND = auto()
    CHANGE = auto()
    RETURN = auto()
    ESCAPE = auto()


READS = (Access.READ_ITEMS, Access.READ)
CHANGES = (Access.APPEND, Access.CHANGE)


class Accesses(Types):
    def access(self, node: ir.Node) -> Access:
        code = self.code
        user = code.parents.get(node)
        if assignment := code.assignment_to(node):
            return Access.CHANGE if isinstance(assignment, ir.Assign) and assignment.op else Access.BIND
        if code.is_tested(node):
            return Access.READ_ITEMS
        match user:
            case ir.ForEach():
                return Access.READ_ITEMS if self._spares_items(user) else Access.ESCAPE
            case ir.Spread() if not isinstance(code.parents.get(user), ir.Yield):
                return Access.READ_ITEMS
            case ir.Return(raises=False) | ir.Literal(kind="tuple") if self._is_returned(node):
                return Access.RETURN
            case ir.Op():
                return self._as_operand(node, user)
            case ir.Index(owner=owner) | ir.Slice(owner=owner) if owner is node:
                return self._through_item(user)
            case ir.Attr():
                return self._through_member(user)
            case ir.Call() | ir.New() if node in user.args:
                return self._as_argument(node, user)
        return Access.ESCAPE

    def _is_returned(self, node: ir.Node) -> bool:
        """By the function itself, alone or once in a tuple."""
        user = self.code.parents.get(node)
        if isinstance(user, ir.Literal):
            return len(self.code.mentions(node, user.items)) == 1 and self._is_returned(user)
        return isinstance(user, ir.Return) and not self.code.closures_around(user)

    def _spares_items(self, loop: ir.ForEach) -> bool:
        return not (loop.type and loop.type.by_reference) or bool(_CONSTANT_ITEM.match(self.code.text(loop)))

    def _as_operand(self, node: ir.Node, user: ir.Op) -> Access:
        if user.op == "in" and user.args[1] is node:
            return Access.READ_ITEMS
        others = [one for one in user.args if one is not node and not isinstance(one, ir.Const)]
        is_plain = user.op in (*COMPARISONS, "+") and all(map(self.family_of, others))
        is_written_out = user.op == "format" or (user.op == "<<" and self.family_of(node) is Family.TEXT)
        return Access.READ if is_plain or is_written_out else Access.ESCAPE

    def _through_item(self, item: ir.Node) -> Access:
        user = self.code.parents.get(item)
        if self.code.assignment_to(item) or (isinstance(user, ir.Op) and user.op == "delete"):
            is_alone = user is not None and self.code.is_statement(user)
            return Access.CHANGE if is_alone or not self.library.copies_values else Access.ESCAPE
        if not self.library.copies_values:
            return Access.READ
        if isinstance(item, ir.Index) and self.family_of(item.owner) is Family.MAP:
            return Access.ESCAPE  # Its subscript inserts.
        return Access.READ if self.is_copied(item) else Access.ESCAPE

    def _through_member(self, attribute: ir.Attr) -> Access:
        call = self.code.consumer(attribute.owner)
        if not isinstance(call, ir.Call):
            is_length = attribute.name in self.library.properties and not self.code.assignment_to(attribute)
            return Access.READ_ITEMS if is_length else Access.ESCAPE
        member = self.member(call)
        if member is None or not all(map(self._sees_only_items, call.args)):
            return Access.ESCAPE
        if member is Member.APPENDS and len(call.args) == 1 and not isinstance(call.args[0], ir.Spread):
            return Access.APPEND
        if member in MUTATORS:
            # Some give back their receiver, or a cursor into it.
            is_dropped = self.code.is_statement(call) or member is Member.TAKES or self.library.has_static_types
            is_kept_cursor = self.library.copies_values and not self.code.is_statement(call)
            return Access.CHANGE if is_dropped and not is_kept_cursor else Access.ESCAPE
        return self._through_result(call, member, Access.READ)

    def _through_result(self, call: ir.Call, member: Member, otherwise: Access) -> Access:
        if member in VIEWS:
            return otherwise if self.access(call) in READS else Access.ESCAPE
        if member is Member.CURSOR:
            return self._through_cursor(call)
        return self._through_item(call) if member is Member.ELEMENT else otherwise

    def _sees_only_items(self, argument: ir.Node) -> bool:
        """An array hands itself to the callbacks of its methods, as their last argument."""
        if not self.library.objects_are_maps:
            return True
        call = self.code.parents[argument]
        assert isinstance(call, ir.Call)
        takes_callback = self.member(call) in (Member.FOLDED, Member.CHOSEN, Member.COPY, Member.MAPPED)
        if not takes_callback or argument is not call.args[0] or self.family_of(argument):
            return True
        if not isinstance(argument, ir.Lambda):
            return ("function", path_of(argument)) in self.exact.members and self.is_library_name(path_of(argument))
        return len(argument.function.params) <= 2 and not any(one.variadic for one in argument.function.params)

    def _through_cursor(self, cursor: ir.Call) -> Access:
        user = self.code.parents.get(cursor)
        if isinstance(user, ir.Op):
            return Access.READ_ITEMS if user.op in ("==", "!=") else Access.ESCAPE
        if isinstance(user, ir.New) and self.family(user.type) not in (None, Family.SCALAR, Family.TUPLE):
            return Access.READ_ITEMS
        if user is None or (member := self.member(user)) is None:
            return Access.ESCAPE
        if member in MUTATORS:
            return Access.CHANGE if self.code.is_statement(user) else Access.ESCAPE
        above = self.code.parents.get(user)
        is_compared = isinstance(above, ir.Op) and above.op in COMPARISONS
        return Access.READ_ITEMS if member is Member.SEARCHES and is_compared else Access.ESCAPE

    def _as_argument(self, node: ir.Node, call: ir.Call | ir.New) -> Access:
        if isinstance(call, ir.New):
            is_copy = self.family(call.type) not in (None, Family.SCALAR) and len(call.args) == 1
            is_item = self.library.objects_are_maps and self.family(call.type) is Family.LIST  # `new Array(xs)`
            return Access.READ_ITEMS if is_copy and not is_item else Access.ESCAPE
        found = self.library_call(call)
        if found is None:
            return Access.READ if self._is_passed_as_constant(node, call) else Access.ESCAPE
        if found.subject is node:
            return self._as_subject(call, found)
        if found.member in (Member.JOINED, Member.ZIPPED):
            return self._through_result(call, found.member, Access.READ_ITEMS)
        if found.member is Member.REWRITES and path_of(found.subject) != _root_path(node):
            return Access.READ_ITEMS
        is_stored_copy = self.library.copies_values and found.member in (Member.APPENDS, Member.STORES)
        return Access.READ if is_stored_copy or self._is_printed(call, found) else Access.ESCAPE

    def _as_subject(self, call: ir.Call, found: LibraryCall) -> Access:
        if found.member in MUTATORS:
            return Access.CHANGE
        if found.member is Member.CHOSEN and len(call.args) > 1:
            return Access.ESCAPE
        is_length = path_of(call.callee) == "len"
        tells_type = found.member in (Member.SCALAR, Member.TEXT, Member.PRINT) and not is_length
        return self._through_result(call, found.member, Access.READ if tells_type else Access.READ_ITEMS)

    def _is_printed(self, call: ir.Call, found: LibraryCall) -> bool:
        return found.member is Member.PRINT and found.subject in call.args and self.code.is_statement(call)

    def _is_passed_as_constant(self, node: ir.Node, call: ir.Call) -> bool:
        """In C++, to a parameter that copies it, or that is a constant reference and cannot be handed back."""
        function = self.own_function(call) if self.library.copies_values else None
        if function is None or len(function.params) < len(call.args):
            return False
        param = function.params[call.args.index(node)]
        written = param.type
        if written is None or self.family(written) is None or written.name in ("*", "[]"):
            return False
        if not written.by_reference:
            return True
        return is_const(function, param) and self._gives_copy(function)

    def _gives_copy(self, function: ir.Function) -> bool:
        returns = function.returns
        return returns is not None and (returns.name == "void" or (self._is_value(returns) and returns.name != "*"))

    def _is_value(self, type: ir.Type | None) -> bool:
        return type is not None and not type.by_reference and self.family(type) is not None

    def is_copied(self, item: ir.Node) -> bool:
        """In C++: whether only the value of an item is used, so that no reference to it is left."""
        match user := self.code.parents.get(item):
            case ir.If() | ir.Loop() | ir.Literal():
                return not self.code.assignment_to(item)
            case ir.Index(index=index) if index is item:
                return True
            case ir.Index() | ir.ForEach():
                return self.access(item) in READS
            case ir.Attr() if isinstance(self.code.consumer(item), ir.Call):
                return self.access(item) in READS
            case ir.Attr() | ir.Op(op="?:"):
                return self.is_copied(user)
            case ir.Op(op=op, args=[first, *_]):
                is_plain = op in (*_PLAIN_OPERATORS, *COMPARISONS) or (op == ">>" and first is item)
                return is_plain and self.family_of(item) is not None
            case ir.Assign(value=value) if value is item:
                return self._keeps_copy(user, item)
            case ir.Return():
                return not self.code.closures_around(user) and self._is_value(self.code.function.returns)
            case ir.Call():
                return self._is_copied_by(item, user)
        return False

    def _keeps_copy(self, assignment: ir.Assign, item: ir.Node) -> bool:
        if assignment.type is not None and assignment.type.name == "auto":
            return not assignment.type.by_reference
        target, own = assignment.type or self.of(assignment.target), self.of(item)
        if target is None or (assignment.type is not None and target.by_reference):
            return False
        return self.family(target) is not None or (own is not None and target.name == own.name)

    def _is_copied_by(self, item: ir.Node, call: ir.Call) -> bool:
        member = self.member(call)
        if member is Member.CHOSEN:
            return self.is_copied(call)
        if member is None:
            return item in call.args and self._is_passed_as_constant(item, call)
        return member in (Member.SCALAR, Member.TEXT, Member.PRINT, Member.SEARCHES, Member.APPENDS, Member.STORES)

    # Whole variables

    def additions(self, variable: ir.Name) -> list[ir.Type | None]:
        added: list[ir.Type | None] = []
        for mention in self.code.mentions(variable):
            access, call = self.access(mention), self.code.consumer(mention)
            if access is Access.APPEND and isinstance(call, ir.Call):
                added.append(self.of(call.args[0]))
            elif access is Access.ESCAPE or (access is Access.CHANGE and self.member(call) is not Member.TAKES):
                added.append(None)
        return added

    def is_new(self, value: ir.Node | None) -> bool:
        """Whether an expression surely makes a collection that nothing else holds."""
        if self.family_of(value) in (None, Family.VIEW):
            return False
        if isinstance(value, ir.Call):
            member = self.member(value)
            if member is Member.COLLECTS:
                return self.member(value.args[0]) is Member.MAPPED
            return member in _NEW if member else self.own_function(value) is None
        return isinstance(value, ir.Literal | ir.Build | ir.New | ir.Slice) or (
            isinstance(value, ir.Op) and value.op == "+"
        )

    def is_made_here(self, variable: ir.Node) -> bool:
        """Whether a local variable only ever holds collections that are made for it."""
        code = self.code
        if not isinstance(variable, ir.Name) or not code.is_local(variable):
            return False
        if self.library.copies_values:
            return self._is_value(found := self.of(variable)) and found is not None and found.name not in ("*", "[]")
        return not code.any_parameter(variable) and all(map(self._binds_new, code.definitions(variable)))

    def _binds_new(self, binding: ir.Node) -> bool:
        if not isinstance(binding, ir.Assign) or not isinstance(binding.target, ir.Name):
            return False
        return self.code.is_statement(binding) and (bool(binding.op) or self.is_new(binding.value))

    def is_private(self, variable: ir.Node) -> bool:
        """Whether nothing but the variable's own mentions can reach its collection before the function returns."""
        escapes = (self.access(one) is Access.ESCAPE for one in self.code.mentions(variable))
        return self.is_made_here(variable) and not any(escapes)

    def runs_later(self, node: ir.Node) -> bool:
        """Whether a node is in a closure or a lazy sequence that may outlive its statement."""
        return any(self._is_deferred(one) for one in self.code.ancestors(node))

    def _is_deferred(self, node: ir.Node) -> bool:
        if isinstance(node, ir.Build):
            return node.kind == "iterator" and self.access(node) is not Access.READ_ITEMS
        if not isinstance(node, ir.Lambda):
            return False
        call = self.code.parents.get(node)
        suspends = node.function.is_generator or self.module.source.startswith(b"async", node.start)
        if suspends or not isinstance(call, ir.Call) or call.callee is node:
            return True
        member = self.member(call)
        if member is None:
            # Any `forEach` or `filter` is taken to be an array's, unless the file has one of its own.
            name = call.callee.name if isinstance(call.callee, ir.Attr) else ""
            member = self.exact.members.get((Family.LIST, name)) if self.library.objects_are_maps else None
            member = None if name in self._own_names else member
        if member in VIEWS:
            return self.access(call) not in READS
        return member not in (Member.FOLDED, Member.CHOSEN, Member.COPY, Member.MAPPED, Member.REWRITES)


def before_name(function: ir.Function, param: ir.Param) -> str:
    """The source between a parameter's name and the name before it."""
    start = max((one.end for one in function.params if one.end <= param.start), default=function.name_end)
    return function.module.text(start, param.start)


def is_const(function: ir.Function, param: ir.Param) -> bool:
    return re.match(r"\s*[(,]\s*const\b", before_name(function, param)) is not None


def _root_path(node: ir.Node) -> str:
    """The variable that a collection, or a view of it, comes from."""
    return next((path_of(one) for one in reversed(inside(node)) if isinstance(one, ir.Name)), "")
