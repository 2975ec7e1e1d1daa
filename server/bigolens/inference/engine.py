"""Runs the network on the best device and turns its outputs into predictions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from math import exp
from pathlib import Path

import torch

from bigolens.inference.growths import choose
from bigolens.inference.messages import BOUNDS, Estimate, Prediction, Unit
from bigolens.inference.network import Network
from bigolens.inference.readers import LineReader, similarity
from bigolens.report import SURE_OF_LEARNED

CUDA_ERRORS = (RuntimeError, torch.cuda.DeferredCudaCallError)
"""Lack of memory, `AcceleratorError` and the failures of cuBLAS and the driver are all `RuntimeError`s."""
_POSITIONS_ON_CUDA = 65536
_SUREST = 0.99
_TAKES_PART = 0.1
"""A function that scores this much without its helpers does some of the algorithm itself."""


def choose_device(wanted: str, on_problem: Callable[[str], None]) -> torch.device:
    if wanted != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if wanted == "cuda":
        on_problem("CUDA was asked for, but torch finds no CUDA device. The model runs on the CPU.")
    return torch.device("cpu")


def cuda_failure(error: Exception) -> str:
    cause = str(error).partition("\n")[0] or type(error).__name__
    return f"CUDA failed ({cause})."


class Engine:
    def __init__(self, network: Network, on_problem: Callable[[str], None] = print) -> None:
        self.network, self._on_problem = network, on_problem
        self._on_cpu: Network | None = None
        """While CUDA is in use. After some of its errors, nothing can be copied back."""

    @classmethod
    def load(cls, folder: Path, device: str, on_problem: Callable[[str], None]) -> Engine:
        engine = cls(Network.load(folder), on_problem)
        if engine.network.config.reads == "ir":
            # The encoder is too small to gain from threads, and the analysis wants the other cores.
            torch.set_num_threads(1)
        if choose_device(device, on_problem).type == "cuda":
            engine._move_to_cuda()
        return engine

    @property
    def device(self) -> torch.device:
        return self.network.device

    def predict(self, units: Sequence[Unit]) -> list[Prediction]:
        while True:
            try:
                return self._predict(units) if units else []
            except CUDA_ERRORS as error:
                can_shrink = self.network.positions_at_once > self.network.config.window
                if isinstance(error, torch.OutOfMemoryError) and can_shrink:
                    self.network.positions_at_once //= 2
                elif self._on_cpu:
                    self._retreat(error)
                else:
                    raise

    def _move_to_cuda(self) -> None:
        self._on_cpu, reader = self.network, self.network.reader
        try:
            self.network = deepcopy(self.network, {id(reader): reader}).to("cuda", torch.float16)
            self.network.positions_at_once = _POSITIONS_ON_CUDA
        except CUDA_ERRORS as error:
            self._retreat(error)

    def _retreat(self, error: Exception) -> None:
        assert self._on_cpu
        self.network, self._on_cpu = self._on_cpu, None
        self._on_problem(f"{cuda_failure(error)} The model runs on the CPU.")

    @torch.inference_mode()
    def _predict(self, units: Sequence[Unit]) -> list[Prediction]:
        network = self.network.eval()
        features = network.features(units)
        growths = network.growth_probabilities(features, units).tolist()
        probabilities = network.algorithm_logits(features, units).sigmoid().tolist()
        predictions = []
        for unit, per_bound, likely in zip(units, growths, probabilities, strict=True):
            time, space = (self._estimate(unit, *pair) for pair in zip(BOUNDS, per_bound, strict=True))
            prediction = Prediction(time, space)
            if unit.names_algorithms:
                self._name(prediction, unit, likely)
            predictions.append(prediction)
        return predictions

    def _estimate(self, unit: Unit, bound: str, probabilities: list[float]) -> Estimate | None:
        offer, trust = getattr(unit, bound), self.network.config.trust_in(unit.setting, bound)
        if not offer or not trust:
            return None
        growth, log_odds = choose(probabilities, offer[0], trust.margin, trust.least)
        return Estimate(growth, 1 / (1 + exp(-trust.slope * log_odds - trust.intercept)))

    def _name(self, prediction: Prediction, unit: Unit, probabilities: list[float]) -> None:
        config = self.network.config
        found = {
            name: min(probability, _SUREST if name in config.profiled else config.precision)
            for (name, threshold), probability in zip(config.thresholds.items(), probabilities, strict=True)
            if probability > threshold
        }
        prediction.algorithms = self._taught(unit) | found
        confident = (name for name, confidence in found.items() if confidence >= SURE_OF_LEARNED)
        prediction.replaced = sorted({other for name in confident for other in config.replaces.get(name, ())})
        if (head := self.network.profiles) and found.keys() & config.profiled:
            (alone,) = head([head.bag(replace(unit, bodies=unit.bodies[:1]))]).sigmoid().tolist()
            pairs = zip(config.profiled, alone, strict=True)
            prediction.own = [name for name, probability in pairs if name in found and probability > _TAKES_PART]

    def _taught(self, unit: Unit) -> dict[str, float]:
        prototypes, reader = self.network.config.prototypes, self.network.reader
        if not prototypes or not isinstance(reader, LineReader):
            return {}
        profile = reader.profile(unit)
        margins = {name: similarity(profile, each.profile) - each.threshold for name, each in prototypes.items()}
        return {name: min(0.5 + margin, _SUREST) for name, margin in margins.items() if margin > 0}
