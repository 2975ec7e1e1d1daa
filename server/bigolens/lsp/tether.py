"""`python -m bigolens.lsp.tether MODULE ...` runs a module, and interrupts it once standard input closes.

The server holds the other end. So the module gets to clean up on any platform, also when the server is killed outright.
"""

import _thread
import os
import runpy
import signal
import sys
from threading import Thread


def _interrupt_at_end_of_input() -> None:
    os.read(0, 1)
    _thread.interrupt_main()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # An editor may have passed it on as ignored.
    Thread(target=_interrupt_at_end_of_input, daemon=True).start()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")
