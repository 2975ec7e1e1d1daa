"""The training loop: one network, its optimiser, and passes over examples."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

import safetensors.torch
import torch
from torch import Tensor

from bigolens.files import replace_file
from bigolens.inference.growths import CHOICES
from bigolens.inference.messages import Unit
from bigolens.inference.network import BOUNDS, Network
from bigolens_training.examples import Example

_DERIVED_WEIGHT = 0.3
"""The model is never asked about a derived bound, but predicting it without the answer teaches it to read code."""
_EMBEDDING_SPEED_UP = 4


class FrozenFeatures:
    """The encoder's outputs, computed once, for training the heads alone."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._known: dict[tuple[str, ...], Tensor] = {}

    def __call__(self, units: Sequence[Unit]) -> Tensor:
        keys = [(unit.kind, unit.facts, *unit.bodies) for unit in units]
        if new := {key: unit for key, unit in zip(keys, units, strict=True) if key not in self._known}:
            with torch.no_grad():
                self._known.update(zip(new, self._network.eval().features(list(new.values())), strict=True))
        return torch.stack([self._known[key] for key in keys])


class Learner:
    def __init__(
        self, network: Network, rate: float, batch_size: int, seed: int, frozen: FrozenFeatures | None = None
    ) -> None:
        self.network, self.epochs_done = network, 0
        self._rate, self._batch_size, self._seed = rate, batch_size, seed
        self._features = frozen or network.features
        learning = {name: each for name, each in network.named_parameters() if each.requires_grad}
        groups = [
            {"params": [each for name, each in learning.items() if not name.startswith("grams.")], "speed": 1},
            {"params": [network.grams.weight], "speed": _EMBEDDING_SPEED_UP},
        ]
        self._optimiser = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)

    def epoch(
        self,
        examples: Sequence[Example],
        schedule: Callable[[float], float] = lambda done: 1.0,
        on_step: Callable[[int], object] = lambda examples: None,
    ) -> float:
        """One pass, and its mean loss. `schedule` scales the rate by the number of epochs done so far."""
        seed = self._seed * 1000 + self.epochs_done
        torch.manual_seed(seed)
        shuffled = Random(seed).sample(examples, len(examples))
        on_cuda = self.network.device.type == "cuda" and torch.cuda.is_bf16_supported()
        total = 0.0
        for start in range(0, len(shuffled), self._batch_size):
            batch = shuffled[start : start + self._batch_size]
            for group in self._optimiser.param_groups:
                group["lr"] = self._rate * group["speed"] * schedule(self.epochs_done + start / len(shuffled))
            self.network.train()
            with torch.autocast("cuda", torch.bfloat16, enabled=on_cuda):
                loss = self._loss(batch)
            self._optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
            self._optimiser.step()
            total += loss.item() * len(batch)
            on_step(len(batch))
        self.epochs_done += 1
        return total / max(len(shuffled), 1)

    @torch.no_grad()
    def probabilities(self, examples: Sequence[Example]) -> Iterator[tuple[Tensor, Tensor]]:
        """For each example: bounds × choices, and one for each algorithm."""
        self.network.eval()
        for start in range(0, len(examples), 4 * self._batch_size):
            growths, algorithms = self._logits(examples[start : start + 4 * self._batch_size])
            yield from zip(growths.softmax(dim=-1).cpu(), algorithms.sigmoid().cpu(), strict=True)

    def save(self, path: Path) -> None:
        state = {f"network/{name}": value.clone() for name, value in self.network.state_dict().items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            state |= {f"{index}/{name}": value for name, value in moments.items()}
        replace_file(path, safetensors.torch.save(state | {"run/epochs": torch.tensor(self.epochs_done)}))

    def resume(self, path: Path) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, value in safetensors.torch.load(path.read_bytes()).items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = value
        self.network.load_state_dict(parts.pop("network"))
        self.epochs_done = int(parts.pop("run")["epochs"])
        moments = {int(index): state for index, state in parts.items()}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})

    def _logits(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        network, units = self.network, [unit for example in batch for unit in example.units]
        features = self._features(units)
        firsts = [0, *accumulate(len(example.units) for example in batch[:-1])]
        growths = network.growth_logits(features[firsts], [example.units[0] for example in batch])
        silent = torch.tensor([not unit.names_algorithms for unit in units], device=network.device)
        per_unit = network.algorithm_logits(features).masked_fill(silent[:, None], -1e4)
        per_example = torch.split(per_unit, [len(example.units) for example in batch])
        return growths, torch.stack([each.amax(dim=0) for each in per_example])

    def _loss(self, batch: Sequence[Example]) -> Tensor:
        growths, algorithms = self._logits(batch)
        device, names = self.network.device, self.network.config.thresholds
        right = torch.tensor(
            [[[each in example.growths.get(bound, ()) for each in CHOICES] for bound in BOUNDS] for example in batch],
            device=device,
        )
        weights = torch.tensor([[_weight(example, bound) for bound in BOUNDS] for example in batch], device=device)
        # A class label is right for any growth in the class.
        growth_loss = -growths.log_softmax(dim=-1).masked_fill(~right, -1e4).logsumexp(dim=-1) * weights
        labels, trust = torch.tensor([[each.target(name) for name in names] for each in batch], device=device).unbind(
            -1
        )
        trust = trust * (algorithms > -1e3)
        algorithm_loss = torch.nn.functional.binary_cross_entropy_with_logits(
            algorithms, labels, trust, reduction="none"
        )
        scale = torch.tensor([example.weight for example in batch], device=device)
        return ((growth_loss.sum(dim=1) + algorithm_loss.sum(dim=1)) * scale).mean()


def _weight(example: Example, bound: str) -> float:
    unit, right = example.units[0], example.growths.get(bound)
    if not right:
        return 0.0
    if offer := getattr(unit, bound):
        return float(not right.isdisjoint(offer))
    return 0.0 if unit.facts else _DERIVED_WEIGHT
