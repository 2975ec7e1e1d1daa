"""The language server. Nothing outside this package knows pygls."""

import gc
import logging
import os
import sys
from typing import NoReturn


def serve() -> NoReturn:
    """Speak the protocol on standard input and output until the client leaves."""
    # The protocol gets the streams to itself: a stray `print` or a child process would corrupt them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Python children must not import from the folder that the editor started in.
    os.environ["PYTHONSAFEPATH"] = "1"
    # While the analysis thread is busy, each message waits for several of these intervals.
    sys.setswitchinterval(0.0005)
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
    logging.getLogger("bigolens").setLevel(logging.INFO)

    gc.disable()
    from bigolens.lsp import commands, features
    from bigolens.lsp.server import Server

    server = Server()
    features.register(server)
    commands.register(server)
    # Modules and the IR are many small objects that live long; frequent collections find nothing.
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    gc.enable()
    server.start_io(requests, answers)
    server.models.close()
    # An analysis in progress cannot be interrupted, and nobody is waiting for it.
    os._exit(0 if server.protocol.was_shut_down else 1)
