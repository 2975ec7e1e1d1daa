"""The process that holds torch: a JSON list of units on each line in, a reply on each line out."""

import os
import signal
import sys
from pathlib import Path

import msgspec

from bigolens.inference.client import Reply
from bigolens.inference.folder import ModelError
from bigolens.inference.messages import Unit


def main(folder: str, device: str) -> None:
    # Whatever a library prints must not reach the replies, and Ctrl+C is for the parent to handle.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def send(reply: Reply) -> None:
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()

    try:
        from bigolens.inference.engine import Engine

        problems: list[str] = []
        engine = Engine.load(Path(folder), device, problems.append)
        for line in sys.stdin.buffer:
            predictions = engine.predict(msgspec.json.decode(line, type=list[Unit]))
            send(Reply(engine.device.type, predictions, " ".join(problems) or None))
            problems.clear()
    except BrokenPipeError:
        os._exit(0)
    except Exception as error:
        send(Reply(failure=str(error) if isinstance(error, ModelError) else f"{type(error).__name__}: {error}"))


if __name__ == "__main__":
    main(*sys.argv[1:])
