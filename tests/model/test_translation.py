import json
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from bigolens_training.augmentation import translation
from bigolens_training.augmentation.rows import rewritten
from bigolens_training.augmentation.translation import KEY_VARIABLE, Endpoint
from bigolens_training.corpora import BadInput, Row

CODE = "def double(x):\n    return x + x\n"
JAVA = "Sure!\n```java\nclass A { int twice(int x) { return 2 * x; } }\n```"
BACK = "def twice(x):\n    return 2 * x\n"


def completion(text, finish="stop"):
    return 200, json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish}]})


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            mock.requests.append((self.path, self.headers["Authorization"], body))
            if reply := mock.replies.pop(0):
                self.send_response(reply[0])
                for header in reply[2:]:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply[1].encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.requests, mock.endpoint = [], Endpoint(f"http://127.0.0.1:{mock.server_port}/v1", "small")
        Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


def test_round_trip(server, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "secret")
    server.replies = [completion(JAVA), completion(f"```python\n{BACK}```")]
    (row,) = rewritten(Row("own", "1", "python", CODE, label="constant"), endpoint=server.endpoint)
    assert (row.code, row.label) == (BACK, "constant")
    (path, key, first), (_, _, second) = server.requests
    assert (path, key, first["model"]) == ("/v1/chat/completions", "Bearer secret", "small")
    assert first.keys() == {"model", "messages"}
    assert "Java code to Python" in second["messages"][0]["content"]


def test_a_rows_own_translation_needs_no_endpoint():
    assert rewritten(Row("own", "1", "python", CODE)) == []
    assert [row.code for row in rewritten(Row("own", "1", "python", CODE, back_translated=BACK))] == [BACK]


@pytest.mark.parametrize(
    "reply", [completion("def broken(:"), completion("Sorry"), completion(None), completion(BACK, finish="length")]
)
def test_output_that_is_no_program_is_rejected(server, reply):
    server.replies = [completion(JAVA), reply]
    assert server.endpoint.back_translate(CODE, "python") is None


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, ""), "answered 401 Unauthorized$"),
        ((400, '{"error": {"message": "No such\\nmodel"}}'), "400 Bad Request: No such model$"),
        ((429, "Out of credit", ("Retry-After", "86400")), "429 Too Many Requests: Out of credit$"),
        ((200, "<html>"), "OpenAI-compatible"),
        ((200, "{}"), "OpenAI"),
        (None, "did not answer"),
    ],
)
def test_a_failing_endpoint_is_named(server, reply, message):
    server.replies = [reply]
    with pytest.raises(BadInput, match=message):
        server.endpoint.back_translate(CODE, "python")


def test_a_rate_limit_is_waited_out_as_the_server_says_but_not_for_ever(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(translation.time, "sleep", pauses.append)
    in_a_minute = formatdate(translation.time.time() + 60, usegmt=True)
    limits = [(429, "", ("Retry-After", "7")), (429, "", ("Retry-After", in_a_minute)), (429, "")]
    server.replies = [*limits, completion(JAVA), completion(BACK)]
    assert server.endpoint.back_translate(CODE, "python") == BACK
    assert pauses == [7, pytest.approx(60, abs=10), 4]
    server.replies = [(429, "")] * 6
    with pytest.raises(BadInput, match="429"):
        server.endpoint.back_translate(CODE, "python")
