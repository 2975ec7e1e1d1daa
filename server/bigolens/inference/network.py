"""A `transformers` encoder over chunks, pooled per unit, with heads for growth and for algorithms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding

from bigolens.inference import folder
from bigolens.inference.growths import CHOICES, GROWTHS
from bigolens.inference.messages import BOUNDS, Setting, Unit
from bigolens.inference.readers import Chunk, LineReader, Reader, load_reader

_TRUNK = 256
_GRAM_DROPOUT = 0.3
_MOST_PADDING = 1.5
_FAR = 2
_SELDOM = -5.0


def _relation(guess: str, choice: str) -> tuple[object, ...]:
    """How a choice differs from the analysis's guess: what the missing bound would have to be."""
    if guess == choice or guess not in GROWTHS or choice not in GROWTHS:
        return (guess == choice,)
    old, new = GROWTHS[guess], GROWTHS[choice]
    if old.exponential or new.exponential:
        return ("exponential", new.exponential)
    return (max(-_FAR, min(new.degree - old.degree, _FAR)), (new.logs > old.logs) - (new.logs < old.logs), "apart")


_RELATIONS = list(dict.fromkeys(_relation(*pair) for pair in product(CHOICES, repeat=2)))
_RELATION_OF = {guess: [_RELATIONS.index(_relation(guess, choice)) for choice in CHOICES] for guess in ("", *CHOICES)}
_GROWTH_OUTPUTS = len(BOUNDS) * (len(CHOICES) + len(_RELATIONS))


def _head(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Dropout(0.15), nn.Linear(inputs, _TRUNK), nn.GELU(), nn.Linear(_TRUNK, outputs))


def encoder_class(config: Any) -> Any:
    """Of an encoder-decoder such as CodeT5+, only the encoder is built."""
    return AutoModelForTextEncoding if config.model_type == "t5" else AutoModel


class Bag(NamedTuple):
    ids: np.ndarray
    weights: np.ndarray


class ProfileHead(nn.Module):
    """A linear layer over a unit's runs of tokens. From a few dozen examples it learns better than the encoder does."""

    def __init__(self, reader: Reader, outputs: int) -> None:
        super().__init__()
        assert isinstance(reader, LineReader)
        self.reader = reader
        self.runs = nn.EmbeddingBag.from_pretrained(torch.zeros(len(reader.vocabulary), outputs), False, mode="sum")
        self.bias = nn.Parameter(torch.full((outputs,), _SELDOM))

    def bag(self, unit: Unit) -> Bag:
        profile = self.reader.profile(unit)
        return Bag(np.fromiter(profile, np.int32), np.fromiter(profile.values(), np.float32))

    def forward(self, bags: Sequence[Bag], dropout: float = 0.0) -> Tensor:
        ids, weights = (torch.from_numpy(np.concatenate(each)).to(self.bias.device) for each in zip(*bags, strict=True))
        offsets = ids.new_tensor([0, *accumulate(len(bag.ids) for bag in bags[:-1])])
        weights = nn.functional.dropout(weights.to(self.bias.dtype), dropout)
        logits: Tensor = self.runs(ids, offsets, weights) + self.bias
        return logits.float()


class FactHead(nn.Module):
    """What each of the analysis's facts adds to the growth head's scores."""

    def __init__(self, reader: Reader) -> None:
        super().__init__()
        assert isinstance(reader, LineReader)
        self._ids = reader.facts
        self.votes = nn.EmbeddingBag.from_pretrained(torch.zeros(len(self._ids), _GROWTH_OUTPUTS), False, mode="sum")

    def forward(self, units: Sequence[Unit]) -> Tensor:
        bags = [[self._ids[fact] for fact in unit.facts.split() if fact in self._ids] for unit in units]
        ids = torch.tensor(list(chain.from_iterable(bags)), dtype=torch.long, device=self.votes.weight.device)
        scores: Tensor = self.votes(ids, ids.new_tensor([0, *accumulate(map(len, bags[:-1]))]))
        return scores


class Network(nn.Module):
    positions_at_once = 2048

    def __init__(self, config: folder.Config, reader: Reader, encoder: Any = None) -> None:
        super().__init__()
        self.config, self.reader = config, reader
        if encoder is None:
            settings = AutoConfig.for_model(**config.encoder)
            encoder = encoder_class(settings).from_config(settings, dtype=torch.float32)
        encoder.pooler = None
        self.encoder = encoder
        width = encoder.config.hidden_size
        self.grams = nn.EmbeddingBag(len(reader.vocabulary) if isinstance(reader, LineReader) else 1, width, mode="sum")
        nn.init.normal_(self.grams.weight, std=0.02)
        self._code_width = 4 * width
        self.growth = _head(self._code_width + width, _GROWTH_OUTPUTS)
        self.facts = FactHead(reader) if config.weighs_facts else None
        self.algorithms = _head(self._code_width, len(config.thresholds))
        self.profiles = ProfileHead(reader, len(config.profiled)) if config.profiled else None

    @classmethod
    def load(cls, path: Path) -> Network:
        config = folder.read_config(path)
        network = cls(config, load_reader(config, folder.read_part(path, config.tokenizer)))
        network.load_state_dict(safetensors.torch.load(folder.read_part(path, config.weights)))
        return network.eval()

    def save(self, path: Path) -> None:
        weights = {name: value.to("cpu", torch.float16).contiguous() for name, value in self.state_dict().items()}
        folder.write(path, self.config, safetensors.torch.save(weights), self.reader.dump())

    @property
    def device(self) -> torch.device:
        return self.grams.weight.device

    def features(self, units: Sequence[Unit]) -> Tensor:
        """Per unit: its own function pooled, all its functions pooled, and its facts. A shared helper is read once."""
        chunks: dict[Chunk, int] = {}
        pairs = []
        for number, unit in enumerate(units):
            for place, function in enumerate(self.reader.chunks(unit)):
                for chunk in function:
                    index = chunks.setdefault(chunk, len(chunks))
                    pairs.append((2 * number + 1, index))
                    if place == 0 or unit.kind == "class":
                        pairs.append((2 * number, index))
        slots, members = torch.tensor(pairs, device=self.device).T
        vectors = self._encode(list(chunks))[members]
        pooled = vectors.new_zeros(2 * len(units), vectors.shape[1])
        pooled = pooled.scatter_reduce(0, slots[:, None].expand_as(vectors), vectors, "amax", include_self=False)
        facts = self._summed([self.reader.line(unit.facts) for unit in units], dropout=0)
        return torch.cat([pooled.view(len(units), -1), nn.functional.layer_norm(facts, facts.shape[1:])], dim=1)

    def algorithm_logits(self, features: Tensor, units: Sequence[Unit]) -> Tensor:
        logits: Tensor = self.algorithms(features[:, : self._code_width]).float()
        if self.profiles:
            names = list(self.config.thresholds)
            logits[:, list(map(names.index, self.config.profiled))] = self.profiles(list(map(self.profiles.bag, units)))
        return logits

    def growth_logits(self, features: Tensor, units: Sequence[Unit]) -> Tensor:
        """Units × bounds × choices. A choice scores as itself, and as a correction of the analysis's guess."""
        offers = [getattr(unit, bound) for unit in units for bound in BOUNDS]
        scores = self.growth(features) + (self.facts(units) if self.facts else 0)
        absolute, relative = scores.float().view(len(offers), -1).tensor_split([len(CHOICES)], dim=1)
        relations = torch.tensor([_RELATION_OF[offer[0] if offer else ""] for offer in offers], device=self.device)
        barred = torch.tensor([[bool(offer) and each not in offer for each in CHOICES] for offer in offers])
        logits: Tensor = absolute + relative.gather(1, relations)
        return logits.masked_fill(barred.to(self.device), -1e4).view(len(units), len(BOUNDS), -1)

    def growth_probabilities(self, features: Tensor, units: Sequence[Unit]) -> Tensor:
        logits = self.growth_logits(features, units)
        return torch.where(self.may_tie(units)[:, None, None], logits.sigmoid(), logits.softmax(dim=-1))

    def may_tie(self, units: Sequence[Unit]) -> Tensor:
        """For each unit, whether its growths are judged one by one, and not against each other."""
        ties = [self.config.allows_ties and unit.setting is Setting.PROJECT and bool(unit.time) for unit in units]
        return torch.tensor(ties, device=self.device)

    def _encode(self, chunks: list[Chunk]) -> Tensor:
        order = sorted(range(len(chunks)), key=lambda index: len(chunks[index]))
        vectors = torch.cat([self._encode_batch(batch) for batch in self._batches([chunks[index] for index in order])])
        return vectors[torch.tensor(order, device=self.device).argsort()]

    def _batches(self, shortest_first: list[Chunk]) -> Iterator[list[Chunk]]:
        batch: list[Chunk] = []
        for chunk in shortest_first:
            positions = (len(batch) + 1) * len(chunk)
            is_ragged = batch and positions > self.positions_at_once / 8 and len(chunk) > _MOST_PADDING * len(batch[0])
            if is_ragged or (batch and positions > self.positions_at_once):
                yield batch
                batch = []
            batch.append(chunk)
        yield batch

    def _encode_batch(self, chunks: list[Chunk]) -> Tensor:
        lengths = torch.tensor([len(chunk) for chunk in chunks], device=self.device)
        mask = torch.arange(len(chunks[-1]), device=self.device) < lengths[:, None]
        positions = list(chain.from_iterable(chunks))
        if self.config.reads == "ir":
            summed = self._summed(positions, _GRAM_DROPOUT)
            inputs = {"inputs_embeds": summed.new_zeros(*mask.shape, summed.shape[1]).index_put((mask,), summed)}
        else:
            ids = torch.full(mask.shape, self.encoder.config.pad_token_id or 0, device=self.device)
            inputs = {"input_ids": ids.index_put((mask,), torch.tensor(positions, device=self.device)[:, 0])}
        states = self.encoder(**inputs, attention_mask=mask).last_hidden_state
        padding = ~mask[..., None]
        most = states.masked_fill(padding, -1e4).max(dim=1).values
        return torch.cat([most, states.masked_fill(padding, 0).sum(dim=1) / lengths[:, None]], dim=1)

    def _summed(self, bags: Sequence[tuple[int, ...]], dropout: float) -> Tensor:
        ids = torch.from_numpy(np.fromiter(chain.from_iterable(bags), np.int64)).to(self.device)
        offsets = torch.tensor([0, *accumulate(map(len, bags[:-1]))], device=self.device)
        kept = (torch.rand(len(ids), device=self.device) >= dropout) / (1 - dropout) if self.training else None
        summed: Tensor = self.grams(ids, offsets, kept)
        return summed
