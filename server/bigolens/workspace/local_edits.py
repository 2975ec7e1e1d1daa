"""Whether a file's change can matter to code that only looked for names in it."""

import re

from bigolens import ir
from bigolens.edits import NEW_FUNCTION
from bigolens.languages import language_of
from bigolens.languages.document import Document
from bigolens.library import library_for
from bigolens.workspace.disk import family_of, resolver_of


def new_names(path: str, before: str, after: str) -> list[str] | None:
    """The names that it adds, which matter only to code that spells them. None if another may have changed."""
    if (language := language_of(path)) is None:
        return None
    try:
        document = Document(before, language, path)
        source, edit = document.module.source, document.edit(after)
    except Exception:  # The worker that analyses the file will meet it too, and report it.
        return None
    if edit is None or not resolver_of(family_of(language)).widen(edit, source) or edit.changes_imports:
        return None
    names = edit.names.union(each.name for each in edit.changed if isinstance(each, ir.Variable)) - {NEW_FUNCTION}
    library = library_for(edit.module.language)
    # The syntax may call a method without spelling it.
    implicit = (name for name in names if library.is_built_in(name) or name in library.operators.values())
    is_new = all(re.fullmatch(r"(?!__)\w+", name) and name not in before for name in names)
    return sorted(names) if is_new and not any(implicit) else None
