"""The one interface through which the analysis looks names up. This base sees a single file."""

from bigolens import ir


class Linker:
    def lookup(self, module: ir.Module, name: str) -> ir.Definition | None:
        """What a bare name, or a type's name, means in `module`."""
        if found := module.definitions.get(name):
            return found
        if imported := module.imports.get(name):
            return ir.External(f"{imported.source}.{imported.name}" if imported.name else imported.source)
        return None

    def member(self, importer: ir.Module, module: ir.Module, name: str) -> ir.Definition | None:
        """What `name` means after a dot on a `module` that `importer` imported."""
        return self.lookup(module, name)

    def methods(self, owner: ir.Class, name: str) -> list[ir.Function]:
        """The overloads that `owner` itself defines, wherever their bodies are."""
        return owner.methods.get(name, [])

    def is_declared_elsewhere(self, function: ir.Function) -> bool:
        """Whether another file may hold a prototype of the function."""
        return False

    def overriding(self, base: ir.Class, name: str) -> list[ir.Class] | None:
        """The descendants of `base` that define a method of this name; None where there are too many to read."""
        family = [base]
        for ancestor in family:
            family += [
                candidate
                for candidate in base.module.classes
                if any(parent.name == ancestor.name for parent in candidate.bases) and candidate not in family
            ]
        return [descendant for descendant in family[1:] if name in descendant.methods]
