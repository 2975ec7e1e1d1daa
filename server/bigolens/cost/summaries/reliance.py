"""What each summary and shape relied on, and what relied on it."""

from collections.abc import Iterable

from bigolens import ir
from bigolens.edits import Edit
from bigolens.facts.definitions import Used

User = ir.Function | ir.Variable


class Reliance:
    def __init__(self) -> None:
        self._users: dict[Used, set[User]] = {}
        self._used: dict[User, set[Used]] = {}

    def add(self, user: User, uses: set[Used]) -> None:
        self._used.setdefault(user, set()).update(uses)
        for used in uses:
            self._users.setdefault(used, set()).add(user)

    def remove(self, user: User) -> list[ir.Variable]:
        """Gives the variables that this leaves without a user."""
        unused = []
        for used in self._used.pop(user, ()):
            self._users[used].discard(user)
            if not self._users[used]:
                del self._users[used]
                if isinstance(used, ir.Variable):
                    unused.append(used)
        return unused

    def users_of(self, used: Used) -> Iterable[User]:
        return self._users.get(used, ())

    def modules_behind(self, uses: set[Used]) -> set[ir.Module]:
        """Those whose code was used, at any remove."""
        seen, new = set(uses), uses
        while new := set().union(*(self._used[user] for user in self._used.keys() & new)) - seen:
            seen |= new
        owned = {used.module for used in seen if isinstance(used, ir.Function | ir.Class)}
        return owned.union(used for used in seen if isinstance(used, ir.Module))

    def readers_of(self, edit: Edit) -> set[User]:
        """Those that read what it changed."""
        modules = {edit.module, *edit.readers}
        found = {user for name in edit.names for user in self.users_of(name)}
        found = {user for user in found if not modules.isdisjoint(self._used[user])}
        for changed in edit.changed:
            # A variable's users read it by its name, or through its shape.
            found.update([changed] if isinstance(changed, ir.Variable) else self.users_of(changed))
        return found.union(changed for changed in edit.changed if isinstance(changed, ir.Function))
