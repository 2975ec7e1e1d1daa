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
from bigolens.inference.messages import BOUNDS, Unit
from bigolens.inference.network import Network
from bigolens_training.devices import has_native_bf16
from bigolens_training.examples import Example

_DERIVED_WEIGHT = 0.3
"""The model is never asked about a derived bound, but predicting it without the answer teaches it to read code."""
_EMBEDDING_SPEED_UP = 4
_FACTS = {"speed": 100, "eps": 1e-2, "weight_decay": 0.01}
"""With Adam's usual epsilon, a fact that is seen once would get as much weight as a common one."""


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
            {
                "params": [each for name, each in learning.items() if not name.startswith(("grams.", "facts."))],
                "speed": 1,
            },
            {"params": [network.grams.weight], "speed": _EMBEDDING_SPEED_UP},
            {"params": [each for name, each in learning.items() if name.startswith("facts.")], **_FACTS},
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
        in_bf16 = has_native_bf16(self.network.device)
        total = 0.0
        for start in range(0, len(shuffled), self._batch_size):
            batch = shuffled[start : start + self._batch_size]
            for group in self._optimiser.param_groups:
                group["lr"] = self._rate * group["speed"] * schedule(self.epochs_done + start / len(shuffled))
            self.network.train()
            with torch.autocast("cuda", torch.bfloat16, enabled=in_bf16):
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
    def growths(self, examples: Sequence[Example]) -> Iterator[Tensor]:
        """For each example, the probabilities as bounds × choices."""
        for batch in self._batches(examples):
            subjects = [example.units[0] for example in batch]
            yield from self.network.growth_probabilities(self._features(subjects), subjects).cpu()

    @torch.no_grad()
    def algorithms(self, examples: Sequence[Example]) -> Iterator[Tensor]:
        """For each example, the probability of each algorithm."""
        for batch in self._batches(examples):
            yield from self._algorithm_logits(batch, self._features(_units(batch))).sigmoid().cpu()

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

    def _batches(self, examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
        self.network.eval()
        size = 4 * self._batch_size
        return (examples[start : start + size] for start in range(0, len(examples), size))

    def _algorithm_logits(self, batch: Sequence[Example], features: Tensor) -> Tensor:
        units = _units(batch)
        silent = torch.tensor([not unit.names_algorithms for unit in units], device=self.network.device)
        per_unit = self.network.algorithm_logits(features, units).masked_fill(silent[:, None], -1e4)
        per_example = torch.split(per_unit, [len(example.units) for example in batch])
        return torch.stack([each.amax(dim=0) for each in per_example])

    def _loss(self, batch: Sequence[Example]) -> Tensor:
        features = self._features(_units(batch))
        firsts = [0, *accumulate(len(example.units) for example in batch[:-1])]
        loss = self._growth_loss(batch, features[firsts])
        if any(each.requires_grad for each in self.network.algorithms.parameters()):
            loss = loss + self._algorithm_loss(batch, features)
        return (loss * loss.new_tensor([example.weight for example in batch])).mean()

    def _growth_loss(self, batch: Sequence[Example], features: Tensor) -> Tensor:
        subjects = [example.units[0] for example in batch]
        logits = self.network.growth_logits(features, subjects)
        right = torch.tensor(
            [[[each in example.growths.get(bound, ()) for each in CHOICES] for bound in BOUNDS] for example in batch],
            device=logits.device,
        )
        weights = logits.new_tensor([[_weight(example, bound) for bound in BOUNDS] for example in batch])
        # A class label is right for some growth in the class.
        in_contest = -logits.log_softmax(dim=-1).masked_fill(~right, -1e4).logsumexp(dim=-1)
        are_all_right = torch.tensor([example.are_all_right for example in batch], device=logits.device)
        one_by_one = _one_by_one(logits, right, are_all_right[:, None])
        return (torch.where(self.network.may_tie(subjects)[:, None], one_by_one, in_contest) * weights).sum(dim=1)

    def _algorithm_loss(self, batch: Sequence[Example], features: Tensor) -> Tensor:
        logits, names = self._algorithm_logits(batch, features), self.network.config.thresholds
        labels, trust = logits.new_tensor([[each.target(name) for name in names] for each in batch]).unbind(-1)
        trust = trust * (logits > -1e3)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, labels, trust, reduction="none").sum(dim=1)


def _one_by_one(logits: Tensor, right: Tensor, are_all_right: Tensor) -> Tensor:
    """The binary cross-entropy of each growth on offer. Of a class, only the likeliest counts as right."""
    softplus = torch.nn.functional.softplus
    for_all = (softplus(-logits) * (right & (logits > -1e3))).sum(dim=-1)
    for_best = softplus(-logits.masked_fill(~right, -1e4).amax(dim=-1))
    return torch.where(are_all_right, for_all, for_best) + (softplus(logits) * ~right).sum(dim=-1)


def _units(batch: Sequence[Example]) -> list[Unit]:
    return [unit for example in batch for unit in example.units]


def _weight(example: Example, bound: str) -> float:
    unit, right = example.units[0], example.growths.get(bound)
    if not right:
        return 0.0
    if offer := getattr(unit, bound):
        return float(not right.isdisjoint(offer))
    return 0.0 if unit.facts else _DERIVED_WEIGHT
