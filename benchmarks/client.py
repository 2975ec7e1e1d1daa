"""A bare client of any language server, light enough not to show in timings. The tests use it too."""

import contextlib
import json
import subprocess
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

PATIENCE = 120


class ResponseError(Exception):
    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(error["message"])
        self.code = error["code"]


def position(line: int, character: int) -> dict[str, int]:
    return {"line": line, "character": character}


class Client:
    def __init__(self, command: Sequence[str], **popen: Any) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen)
        self.received: list[dict[str, Any]] = []
        """The server's notifications and requests."""
        self.replies: dict[str, Any] = {}
        """What to answer the server's requests with, by method."""
        self._ids = count(1)
        self._waiting: dict[int, Future[Any]] = {}
        self._arrival = threading.Condition()
        self._writing = threading.Lock()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def initialize(self, folders: Sequence[Path], capabilities: object, options: object = None) -> Any:
        named = [{"uri": folder.as_uri(), "name": folder.name} for folder in folders]
        params = {"processId": None, "rootUri": named[0]["uri"] if named else None, "workspaceFolders": named}
        result = self.request("initialize", {**params, "capabilities": capabilities, "initializationOptions": options})
        self.notify("initialized", {})
        return result

    def open(self, uri: str, language: str, text: str) -> None:
        document = {"uri": uri, "languageId": language, "version": 0, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def edit(self, uri: str, start: tuple[int, int], end: tuple[int, int], text: str) -> None:
        self._change(uri, {"range": {"start": position(*start), "end": position(*end)}, "text": text})

    def replace(self, uri: str, text: str) -> None:
        self._change(uri, {"text": text})

    def close_document(self, uri: str) -> None:
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def _change(self, uri: str, change: object) -> None:
        document = {"uri": uri, "version": next(self._ids)}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def ask(self, feature: str, uri: str, **params: object) -> Any:
        return self.request(f"textDocument/{feature}", {"textDocument": {"uri": uri}, **params})

    def request(self, method: str, params: object) -> Any:
        return self.start(method, params)[1].result(PATIENCE)

    def start(self, method: str, params: object) -> tuple[int, Future[Any]]:
        number = next(self._ids)
        self._waiting[number] = future = Future[Any]()
        self._send({"id": number, "method": method, "params": params})
        return number, future

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": params})

    def heard(self, method: str, since: int = 0) -> list[Any]:
        return [message.get("params") for message in self.received[since:] if message["method"] == method]

    def wait_for(self, method: str, test: Callable[[Any], object] = lambda _: True, since: int = 0) -> Any:
        """The parameters of the first such message to pass the test."""
        with self._arrival:
            if found := self._arrival.wait_for(lambda: [*filter(test, self.heard(method, since))], PATIENCE):
                return found[0]
        raise TimeoutError(f"no {method} came that fits, among {self.heard(method, since)}")

    def close(self) -> int:
        """The server's exit status."""
        with self.process:
            try:
                if self.process.poll() is None:
                    self.request("shutdown", None)
                    self.notify("exit", None)
                return self.process.wait(PATIENCE)
            finally:
                self.process.kill()
                self._reader.join(5)
                assert self.process.stdin
                with suppress(BrokenPipeError):  # A reply to the server's last request may find it gone.
                    self.process.stdin.close()

    def _send(self, message: dict[str, object]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self.process.stdin
        with self._writing:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self.process.stdin.flush()

    def _read(self) -> None:
        stream = self.process.stdout
        assert stream
        while (header := stream.readline()).startswith(b"Content-Length: "):
            while stream.readline().strip():
                pass
            message = json.loads(stream.read(int(header.split()[1])))
            if "method" in message:
                with self._arrival:
                    self.received.append(message)
                    self._arrival.notify_all()
                if "id" in message:
                    reply = {"id": message["id"], "result": self.replies.get(message["method"])}
                    threading.Thread(target=self._reply, args=(reply,), daemon=True).start()
            elif "error" in message:
                self._waiting.pop(message["id"]).set_exception(ResponseError(message["error"]))
            else:
                self._waiting.pop(message["id"]).set_result(message.get("result"))
        for future in self._waiting.values():
            future.set_exception(EOFError(f"the server's stream ended with {header!r}"))

    def _reply(self, message: dict[str, object]) -> None:
        """On a thread of its own, or reading would stop while the server's input is full."""
        with contextlib.suppress(OSError, ValueError):  # the server has left
            self._send(message)
