"""Block scopes, flattened into one set of locals per function by renaming whatever shadows."""

from dataclasses import dataclass, field

from bigolens import ir


@dataclass(slots=True)
class Binding:
    name: str
    id: str
    uses: list[ir.Name]


@dataclass(slots=True)
class Scope:
    first_use: int
    first_binding: int
    first_never_local: int
    declared: dict[str, int] = field(default_factory=dict)
    """Each name with the first use that can see it."""


class Scopes:
    """Uses wait in `free` until a scope that declares them closes, so a closure may precede what it captures."""

    def __init__(self) -> None:
        self.free: list[ir.Name] = []
        self.bindings: list[Binding] = []
        self.never_local: list[str] = []
        """Names used where no local can be meant, such as Java's method names: `int gcd = gcd(a, b)`."""

    def open(self) -> Scope:
        return Scope(len(self.free), len(self.bindings), len(self.never_local))

    def close(self, scope: Scope) -> None:
        declared = scope.declared
        if not declared:
            return
        for inner in self.bindings[scope.first_binding :]:
            if inner.name in declared:
                inner.id += "'"
        uses: dict[str, list[ir.Name]] = {name: [] for name in declared}
        remaining = []
        for position, use in enumerate(self.free[scope.first_use :], scope.first_use):
            if use.id in declared and position >= declared[use.id]:
                uses[use.id].append(use)
            else:
                remaining.append(use)
        self.free[scope.first_use :] = remaining
        self.bindings += [Binding(name, name, found) for name, found in uses.items()]

    def close_function(self, scope: Scope, function: ir.Function, receiver: str | None = None) -> None:
        self.close(scope)
        outside = {use.id for use in self.free[scope.first_use :]}.union(self.never_local[scope.first_never_local :])
        for binding in self.bindings[scope.first_binding :]:
            if binding.id == receiver:
                binding.id = ir.THIS
            else:
                if binding.name in outside:
                    binding.id += "'"
                function.locals.add(binding.id)
            if binding.id != binding.name:
                for use in binding.uses:
                    use.id = binding.id
        del self.bindings[scope.first_binding :]
        for param in function.params:
            if param.name in outside:
                param.name += "'"
