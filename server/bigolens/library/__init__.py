"""What is known of each language's library, as data.

Two tables hold for every language: operations.toml has the costs of abstract operations, and roles.toml the names by
which algorithms and findings know a call whose receiver may be unknown. Each language has a library.toml, whose
entries mostly read `meaning = "name other_name"`:

    What a call costs
    [functions]     the operation of a function; `name/2` holds only for two arguments, and `Owner.*` for every member
                    (only where all members cost the same)
    [namespaces.X]  the same for the functions of a module or class, which may have several names
    [methods.KIND]  the operation of a method, on the kinds that `-` joins, or on `any`
    [properties]    the operation of a member that is read without a call, and in [attributes.KIND] for one kind
    [times.TYPE]    `"time" = "operation other_operation"`, where a type or kind has a time of its own
    [operators]     the methods of a user's class that an operator, other syntax or an operation runs, the first that is
                    there; `name()` stands for a call of the library's function, and `reflected` for the right operand

    What a value is
    [types]         the kind of a type
    [suggests]      the kind that a method's name suggests for a receiver of unknown kind
    [values]        the kind of a constant, and in [numbers] its size

    The rest
    [traits]        how the language behaves, where that differs from the defaults of `language.Traits`
    [names]         the names that a rule asks for by their purpose, which `language.Names` lists
    [members]       what `import *` takes from a module
    [exact]         the types and calls that a quick fix may rely on; the other sections hold what is likely
"""

# ruff: noqa: F401, F403
# mypy: implicit-reexport
from bigolens.library.kinds import *
from bigolens.library.language import Library, Names, library_for
from bigolens.library.operations import OPERATIONS, SAME_LENGTH, Effect, Form, Formula, Operation, declared_operation
