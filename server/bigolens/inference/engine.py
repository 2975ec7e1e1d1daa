"""Runs the network on the best device and turns its outputs into predictions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import exp
from pathlib import Path

import torch

from bigolens.inference.growths import choose
from bigolens.inference.messages import Estimate, Prediction, Unit
from bigolens.inference.network import BOUNDS, Network
from bigolens.inference.readers import LineReader, similarity

_POSITIONS_ON_CUDA = 65536


def choose_device(wanted: str, on_problem: Callable[[str], None]) -> torch.device:
    if wanted != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if wanted == "cuda":
        on_problem("CUDA was asked for, but torch finds no CUDA device. The model runs on the CPU.")
    return torch.device("cpu")


class Engine:
    def __init__(self, network: Network, on_problem: Callable[[str], None] = print) -> None:
        self.network, self._on_problem = network, on_problem

    @classmethod
    def load(cls, folder: Path, device: str, on_problem: Callable[[str], None]) -> Engine:
        engine = cls(Network.load(folder), on_problem)
        if engine.network.config.reads == "ir":
            # The encoder is too small to gain from threads, and the analysis wants the other cores.
            torch.set_num_threads(1)
        if choose_device(device, on_problem).type == "cuda":
            try:
                engine.network.to("cuda", torch.float16).positions_at_once = _POSITIONS_ON_CUDA
            except RuntimeError as error:
                engine._retreat(f"CUDA cannot hold the model ({error}).")
        return engine

    @property
    def device(self) -> torch.device:
        return self.network.device

    def predict(self, units: Sequence[Unit]) -> list[Prediction]:
        while True:
            try:
                return self._predict(units) if units else []
            except torch.OutOfMemoryError:
                if self.network.positions_at_once > self.network.config.window:
                    self.network.positions_at_once //= 2
                elif self.device.type == "cuda":
                    self._retreat("The GPU is out of memory.")
                else:
                    raise

    def _retreat(self, cause: str) -> None:
        self.network.to("cpu", torch.float32).positions_at_once = Network.positions_at_once
        self._on_problem(f"{cause} The model runs on the CPU.")

    @torch.inference_mode()
    def _predict(self, units: Sequence[Unit]) -> list[Prediction]:
        network, config = self.network.eval(), self.network.config
        features = network.features(units)
        growths = network.growth_logits(features, units).softmax(dim=-1).tolist()
        probabilities = network.algorithm_logits(features).sigmoid().tolist()
        predictions = []
        for unit, per_bound, likely in zip(units, growths, probabilities, strict=True):
            time, space = (self._estimate(unit, *pair) for pair in zip(BOUNDS, per_bound, strict=True))
            algorithms = {
                name: min(probability, config.precision)
                for (name, threshold), probability in zip(config.thresholds.items(), likely, strict=True)
                if probability > threshold
            }
            predictions.append(
                Prediction(time, space, self._taught(unit) | algorithms if unit.names_algorithms else {})
            )
        return predictions

    def _estimate(self, unit: Unit, bound: str, probabilities: list[float]) -> Estimate | None:
        if not (offer := getattr(unit, bound)):
            return None
        growth, log_odds = choose(probabilities, offer[0], self.network.config.overrule)
        slope, intercept = self.network.config.calibration.get(bound, (1.0, 0.0))
        return Estimate(growth, 1 / (1 + exp(-slope * log_odds - intercept)))

    def _taught(self, unit: Unit) -> dict[str, float]:
        prototypes, reader = self.network.config.prototypes, self.network.reader
        if not prototypes or not isinstance(reader, LineReader):
            return {}
        profile = reader.profile(unit)
        margins = {name: similarity(profile, each.profile) - each.threshold for name, each in prototypes.items()}
        return {name: min(0.5 + margin, 0.99) for name, margin in margins.items() if margin > 0}
