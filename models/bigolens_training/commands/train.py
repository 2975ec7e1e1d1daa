"""Retrain the shipped model on your own labels. The result is saved only if it is no worse."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

from tqdm import tqdm

from bigolens.inference.folder import SHIPPED, ModelError, existing_parts
from bigolens.labels import FILE_NAME
from bigolens.settings import SettingsError
from bigolens_training.commands import options
from bigolens_training.corpora import BadInput, read_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--labels", type=Path, required=True, metavar="FILE", help="JSONL or CSV")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="adds its stated bounds and unlabelled code")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--progress", choices=("bar", "json"), default="bar")
    options.add_device(parser)


def run(arguments: argparse.Namespace) -> int:
    as_json = arguments.progress == "json"
    with tqdm(total=1.0, bar_format="{percentage:3.0f}%|{bar:30}| {desc}", disable=as_json or None, leave=False) as bar:

        def progress(done: float, message: str) -> None:
            if as_json:
                print(json.dumps({"progress": round(done, 3), "message": message}), flush=True)
            bar.set_description_str(message, refresh=False)
            bar.update(done - bar.n)

        try:
            is_saved, message = _train(arguments, progress)
        except (BadInput, ModelError, SettingsError, OSError) as error:
            if not as_json:
                raise
            is_saved, message = False, str(error)
    if as_json:
        print(json.dumps({"done": True, "activated": is_saved, "message": message}))
        return 0
    print(message + f"\nUse it with --model {arguments.output}" * is_saved)
    return int(not is_saved)


def _train(arguments: argparse.Namespace, progress: Callable[[float, str], None]) -> tuple[bool, str]:
    if arguments.output.resolve() == SHIPPED.resolve() or arguments.output.is_file():
        raise BadInput(f"--output must be a folder for the new model, not {arguments.output}")
    if arguments.workspace and not arguments.workspace.is_dir():
        raise BadInput(f"{arguments.workspace} is not a folder")
    existing_parts(arguments.output)
    # A workspace may have only complexities stated in its comments.
    is_unlabelled = arguments.workspace and arguments.labels.name == FILE_NAME and not arguments.labels.exists()
    rows = [] if is_unlabelled else [row for row in read_table(arguments.labels) if not row.held_out]
    progress(0.0, "Loading the model")
    try:
        import torch

        from bigolens.inference.engine import choose_device
        from bigolens.inference.network import Network
        from bigolens_training.retraining import gather, retrain
    except ImportError as error:
        raise ModelError(f"retraining needs the model's packages ({error})") from None
    torch.set_num_threads(1)  # the heads are small, and the editor wants a core
    material = gather(rows, arguments.workspace, progress)
    shipped = Network.load(SHIPPED).to(choose_device(arguments.device, options.warn))
    result = retrain(shipped, material, arguments.seed, progress)
    if result.network:
        result.network.save(arguments.output)
    return result.network is not None, result.message
