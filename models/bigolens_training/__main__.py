"""`python -m bigolens_training COMMAND`, which `bigolens COMMAND` also runs."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from bigolens import extras
from bigolens.inference.folder import ModelError
from bigolens.processes import leave
from bigolens.settings import SettingsError
from bigolens_training.corpora import BadInput

COMMANDS = ("evaluate", "train", "pretrain", "ablation", "check-engine")


def main(argv: Sequence[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if argv is None else argv) or [""]
    if name not in COMMANDS:
        print(f"Choose a command: {', '.join(COMMANDS)}. Each takes --help.", file=sys.stderr)
        return 2
    # The ablation draws its plot only after hours of training.
    needed = (extras.TRAINING, extras.PLOT) if name == "ablation" else (extras.TRAINING,)
    if lack := next(filter(None, (each.lack(name) for each in needed)), None):
        print(f"error: {lack}", file=sys.stderr)
        return 2
    command = import_module(f"bigolens_training.commands.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(f"bigolens {name}", description=command.__doc__)
    command.add_arguments(parser)
    gc.set_threshold(50_000)  # examples pile up, and collecting them again and again frees nothing
    try:
        return int(command.run(parser.parse_args(rest)) or 0)
    except (BadInput, ModelError, SettingsError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    leave(main())
