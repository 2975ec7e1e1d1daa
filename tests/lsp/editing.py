"""An editor for the tests: a real server process, and words for what a user does with it."""

import sys
import time

from benchmarks.client import PATIENCE, Client, position
from bigolens.languages import language_of

SHOP = """\
def unpaid(orders, payments):
    paid = [p.order_id for p in payments]
    return [o for o in orders if o.id not in paid]


def find(items, wanted):
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == wanted:
            return middle
        if items[middle] < wanted:
            low = middle + 1
        else:
            high = middle - 1
    return -1


def first(items):
    return items[0]
"""
TOTAL = """\
def total(items):
    result = 0
    for item in items:
        result += item
    return result
"""
COLLATZ = """\
def steps(n):
    count = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        count += 1
    return count
"""
LINEAR, CONSTANT = "O(n) time · O(1) space", "O(1) time · O(1) space"
REFRESHES = {"refreshSupport": True}
MODERN = {
    "textDocument": {
        "diagnostic": {},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}}},
    },
    "window": {"workDoneProgress": True},
    "workspace": {
        "codeLens": REFRESHES,
        "inlayHint": REFRESHES,
        "diagnostics": REFRESHES,
        "didChangeWatchedFiles": {"dynamicRegistration": True},
    },
}
NO_MODEL = {"model": {"enabled": False}}
SERVE = [sys.executable, "-P", "-m", "bigolens", "serve", "--stdio"]


def patched(code):
    """A server that runs `code` first."""
    return [sys.executable, "-P", "-c", f"{code}\nfrom bigolens.lsp import serve\nserve()"]


def span(start, end=None):
    return {"start": position(*start), "end": position(*(end or start))}


def eventually(probe):
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Editor(Client):
    def __init__(self, folder, log, command=SERVE, **popen):
        self.folder, self.log = folder, log
        with log.open("w") as stream:
            super().__init__(command, stderr=stream, cwd=folder, **popen)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path.as_uri()

    def show(self, name, text):
        uri = self.write(name, text)
        self.open(uri, language_of(name) or "plaintext", text)
        return uri

    def retype(self, uri, text):
        self.edit(uri, (0, 0), (100_000, 0), text)

    def hide(self, uri):
        self.close_document(uri)

    def noticed(self, *names):
        changes = [{"uri": (self.folder / name).as_uri(), "type": 2} for name in names]
        self.notify("workspace/didChangeWatchedFiles", {"changes": changes})

    def configure(self, **settings):
        self.notify("workspace/didChangeConfiguration", {"settings": {"bigolens": settings}})

    def lenses(self, uri):
        return {lens["range"]["start"]["line"]: lens["command"]["title"] for lens in self.ask("codeLens", uri)}

    def await_lens(self, uri, line, text):
        try:
            eventually(lambda: text in self.lenses(uri).get(line, ""))
        except AssertionError:
            raise AssertionError(f"{text!r} is not on line {line} of {self.lenses(uri)}") from None

    def hover(self, uri, line, character):
        found = self.ask("hover", uri, position=position(line, character))
        return found and found["contents"]["value"]

    def diagnostics(self, uri):
        return self.ask("diagnostic", uri)["items"]

    def actions(self, uri, start, **context):
        return self.ask("codeAction", uri, range=span(start), context={"diagnostics": [], **context})

    def begin(self, name, token=None, **argument):
        params = {"command": f"bigolens.lsp.{name}", "arguments": [argument], "workDoneToken": token}
        return self.start("workspace/executeCommand", params)

    def command(self, name, **argument):
        return self.begin(name, **argument)[1].result(PATIENCE)

    def click(self, command):
        params = {"command": command["command"], "arguments": command["arguments"]}
        return self.request("workspace/executeCommand", params)

    def warnings(self):
        return [params["message"] for params in self.heard("window/showMessage") if params["type"] <= 2]
