"""Retrain the shipped model on your own labels. The result is saved only if it is no worse."""

import argparse
import json
from pathlib import Path

from tqdm import tqdm

from bigolens.inference.folder import SHIPPED, ModelError, existing_parts
from bigolens.labels import LabelsError
from bigolens.settings import SettingsError
from bigolens_training import feedback, lessons
from bigolens_training.commands import options
from bigolens_training.corpora import BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--labels", type=Path, required=True, metavar="FILE", help="JSONL, CSV or TSV")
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
            outcome, found = _train(arguments, progress)
        except (BadInput, LabelsError, ModelError, SettingsError, OSError) as error:
            if not as_json:
                raise BadInput(str(error)) from None
            print(json.dumps({"done": True, "activated": False, "message": str(error)}))
            return 0
    message = feedback.report(outcome, found, in_editor=as_json)
    if as_json:
        last = {"done": True, "activated": outcome.is_saved, "message": message, "outOfDate": len(found.out_of_date)}
        print(json.dumps(last))
        return 0
    if found.readable < lessons.FEWEST_LABELS:
        raise BadInput(message)
    print(message + f"\nUse it with --model {arguments.output}" * outcome.is_saved)
    return int(not outcome.is_saved)


def _train(arguments: argparse.Namespace, progress: lessons.Progress) -> tuple[feedback.Outcome, lessons.Lessons]:
    if arguments.output.resolve() == SHIPPED.resolve() or arguments.output.is_file():
        raise BadInput(f"--output must be a folder for the new model, not {arguments.output}")
    if arguments.workspace and not arguments.workspace.is_dir():
        raise BadInput(f"{arguments.workspace} is not a folder")
    existing_parts(arguments.output)
    found = lessons.read(arguments.labels, arguments.workspace, progress)
    if lack := lessons.lack(found):
        return feedback.Outcome(lack), found
    progress(0.1, "Loading the model")
    try:
        import torch

        from bigolens.inference.network import Network
        from bigolens_training.devices import on_best_device
        from bigolens_training.retraining import gather, retrain
    except ImportError as error:
        raise ModelError(f"retraining needs the model's packages ({error})") from None
    torch.set_num_threads(1)  # the heads are small, and the editor wants a core
    material = gather(found, arguments.workspace, progress)

    def retrain_on(device: torch.device) -> feedback.Outcome:
        network, outcome = retrain(Network.load(SHIPPED).to(device), found, material, arguments.seed, progress)
        if outcome.is_saved:
            network.save(arguments.output)
        return outcome

    return on_best_device(arguments.device, retrain_on, options.warn), found
