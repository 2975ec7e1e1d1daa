"""Check the engine's answers on each device against a plain fp32 loop on the CPU, and time them all."""

import argparse
import sysconfig
from itertools import islice
from pathlib import Path
from statistics import fmean
from time import perf_counter

import torch

from bigolens.inference.client import UNITS_AT_ONCE
from bigolens.inference.engine import Engine
from bigolens.inference.messages import Prediction, Unit
from bigolens.inference.network import Network
from bigolens.inference.units import units_of
from bigolens_training.commands import options
from bigolens_training.corpora import BadInput
from bigolens_training.preparation import analyses_in

_LEAST_AGREEMENT = 0.99
_ROUNDS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    library = Path(sysconfig.get_path("stdlib"))
    parser.add_argument("folder", type=Path, nargs="?", default=library, help="default: Python's standard library")
    parser.add_argument("--units", type=options.positive, default=1000)
    parser.add_argument("--compile", action="store_true", help="also time a compiled encoder, with CUDA graphs on CUDA")
    options.add_model(parser)


def run(arguments: argparse.Namespace) -> int:
    found = (unit for analysis in analyses_in(arguments.folder) for unit in units_of(analysis))
    if not (units := list(islice(found, arguments.units))):
        raise BadInput(f"nothing in {arguments.folder} needs the model")
    has_cuda = torch.cuda.is_available()
    reference: list[Prediction] = []
    agreements = []
    print(f"{len(units)} units, best of {_ROUNDS} rounds")
    for device in ("cpu", "cuda") if has_cuda else ("cpu",):
        # Loaded first, so that the plain loop runs on the same threads.
        engines = {"engine": Engine.load(arguments.model, device, options.warn)}
        if arguments.compile:
            compiled = engines["compiled engine"] = Engine.load(arguments.model, device, options.warn)
            compiled.network.encoder.compile(dynamic=True, mode="reduce-overhead" if device == "cuda" else None)
        plain_times, plain = _timed(Engine(Network.load(arguments.model).to(device)), units, at_once=1)
        reference = reference or plain
        print(f"{device}, plain loop: {len(units) / min(plain_times):,.0f} units/s")
        for title, engine in engines.items():
            times, answers = _timed(engine, units, UNITS_AT_ONCE)
            agreements.append(
                fmean(_gist(ours) == _gist(theirs) for ours, theirs in zip(answers, reference, strict=True))
            )
            print(
                f"{device}, {title}: {len(units) / min(times):,.0f} units/s ({min(plain_times) / min(times):.1f}×),"
                f" first round {times[0]:.1f} s, {agreements[-1]:.1%} of answers the same"
            )
    if not has_cuda:
        print("cuda: no device, so not checked")
    return int(min(agreements) < _LEAST_AGREEMENT)


def _timed(engine: Engine, units: list[Unit], at_once: int) -> tuple[list[float], list[Prediction]]:
    times = []
    for _ in range(_ROUNDS):
        start = perf_counter()
        answers = [each for at in range(0, len(units), at_once) for each in engine.predict(units[at : at + at_once])]
        times.append(perf_counter() - start)
    return times, answers


def _gist(prediction: Prediction) -> tuple[object, ...]:
    return (*(each and each.growth for each in (prediction.time, prediction.space)), set(prediction.algorithms))
