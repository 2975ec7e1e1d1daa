"""Random edits of every kind, after each of which the result must be that of a fresh start."""

import dataclasses
import re
from collections import Counter

from bigolens import ir
from bigolens.languages import LANGUAGES, Refusal, lower
from bigolens.languages.document import Document
from bigolens.pipeline import Pipeline
from bigolens.settings import Settings
from sample_programs import mutated

_IMPORTS = {
    "python": "from collections import deque as {}\n",
    "java": "import java.util.{};\n",
    "cpp": "#define {} other\n",
}


def plain(value, numbers):
    """The whole object graph as values; an object met again is its number, so sharing counts too."""
    if dataclasses.is_dataclass(value):
        if value in numbers:
            return numbers[value]
        numbers[value] = len(numbers)
        return {field.name: plain(getattr(value, field.name), numbers) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return [(key, plain(item, numbers)) for key, item in value.items()]
    return [plain(item, numbers) for item in value] if isinstance(value, list | tuple) else value


def edited(module, random):
    """The module's text after one edit: to a name, a parameter, a comment, a whole function, an import or anything."""
    source, language = module.source, module.language
    function = random.choice(module.functions or [module.top_level])
    words = list(re.finditer(rb"[A-Za-z_]\w*", source)) or [re.match(b"", source)]
    word, other = random.choice(words), random.choice(words)[0]
    line = source.rfind(b"\n", 0, random.choice([function.start, word.start(), 0])) + 1
    comment = random.choice(module.comments or [ir.Comment(line, line)])
    inside = random.randint(comment.start, comment.end)
    param = random.choice(function.params or [function.module.top_level])
    own_line = source.rfind(b"\n", 0, function.start) + 1
    own_word = random.choice([it for it in words if function.start <= it.start() < function.end] or words)
    named = random.choice(module.functions or [function]).name.encode()
    imported = _IMPORTS.get(language, "import {{ {} }} from './other';\n").format(other.decode())
    start, end, new = random.choice(
        [
            (function.name_end, function.name_end, b"s"),
            (function.name_start, function.name_end, random.choice([other, named])),
            (param.end, param.end, random.choice([b"s", b", more", b", int more", b"=1", b": list", b","])),
            (inside, min(inside + random.randrange(2), comment.end), random.choice([b"x", b"", b"\n", b"*/", b'"'])),
            (line, line, random.choice([b"\n", b"  \n", LANGUAGES[language].line_comment.encode() + b" note\n"])),
            (own_line, own_line, source[own_line : function.end] + b"\n"),
            (function.start, function.end, b""),
            (*word.span(), other),
            (*own_word.span(), random.choice([other, named])),
            (0, 0, imported.encode()),
            *[(0, len(source), None)] * 4,
        ]
    )
    if new is None:
        return mutated(source.decode(errors="replace"), random)
    return (source[:start] + new + source[end:]).decode(errors="replace")


def versions(text, module_now, random, count):
    """Every third edit goes back, so that the text stays close to a program."""
    for step in range(count):
        yield text if step % 3 == 2 else edited(module_now(), random)


def follow_lowering(language, text, random, count, path=""):
    """How many edits kept the module, and how many replaced it."""
    document, kept = Document(text, language, path), Counter()
    for version in versions(text, lambda: document.module, random, count):
        before = document.text
        try:
            kept[document.edit(version) is not None] += 1
        except Refusal:
            continue
        _check(plain(document.module, {}), plain(lower(version, language, path), {}), before, version)
    return kept


def follow_analysis(language, text, random, count, path="untitled:a", root=None, reader=None):
    """As in an editor, only some functions are asked for after most edits. `reader` is another file to compare."""
    pipeline, before = Pipeline([root] if root else [], Settings()), text
    pipeline.analyze_text(path, text, language)
    for version in versions(text, lambda: pipeline.workspace.load(path), random, count):
        module = pipeline.workspace.update(path, version, language)
        pipeline.analyzer.store.summary(random.choice(module.functions or [module.top_level]))
        if random.random() < 0.6:
            fresh = Pipeline([root] if root else [], Settings())
            _check(*(each.analyze_text(path, version, language).report for each in (pipeline, fresh)), before, version)
            if reader:
                _check(*(each.analyze_file(reader).report for each in (pipeline, fresh)), before, version)
            before = version


class Mismatch(AssertionError):
    """Its arguments are the two results, and the text before and after the edit."""


def _check(followed, fresh, before, after):
    if followed != fresh:
        raise Mismatch(followed, fresh, before, after)
