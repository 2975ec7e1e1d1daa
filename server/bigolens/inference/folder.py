"""A model on disk: `config.json` and the two files that it names, whose names hold their checksums."""

import hashlib
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import msgspec

from bigolens.files import replace_file
from bigolens.inference.messages import BOUNDS, Setting

FORMAT_VERSION = 2
SHIPPED = Path(str(files("bigolens_weights")))
_CONFIG = "config.json"


class ModelError(Exception):
    """The model cannot be used; the message says why."""


@dataclass
class Prototype:
    """An algorithm taught by a few examples: their mean profile, and how similar to it a unit must be."""

    profile: dict[int, float]
    threshold: float


@dataclass
class Trust:
    """How far the model's estimates of one bound are followed, in one kind of code."""

    margin: float = 0.2
    """How much likelier than the analysis's guess another growth must be to replace it. From 1, it never does."""
    slope: float = 1.0
    intercept: float = 0.0
    """The line from the choice's log-odds to those of being right."""
    least: float = 0.0
    """How probable the other growth must be, whatever the guess is."""


@dataclass
class Config:
    reads: Literal["ir", "source"]
    encoder: dict[str, Any]
    """The `transformers` configuration."""
    window: int
    """The longest chunk, in lines of IR or tokens of source."""
    thresholds: dict[str, float]
    """For each algorithm, in the order of the head's outputs, the probability from which the model names it."""
    precision: float = 1.0
    """The share of right names among those that the model added on validation data: the most confidence it shows."""
    trust: dict[Setting, dict[str, Trust]] = field(default_factory=dict)
    """For `time` and `space`."""
    profiled: list[str] = field(default_factory=list)
    """The algorithms that the head also scores from a unit's profile, in the order of those outputs."""
    replaces: dict[str, list[str]] = field(default_factory=dict)
    """For an algorithm, the names that the detectors mistake it for."""
    weighs_facts: bool = False
    """Whether the growth head also scores the analysis's facts directly."""
    allows_ties: bool = True
    """Whether each growth of a project's function has a probability of its own, since several may be defended."""
    keeps_nesting: bool = True
    """Whether an encoder of source is shown where indented blocks start and end."""
    prototypes: dict[str, Prototype] = field(default_factory=dict)
    format: int = FORMAT_VERSION
    weights: str = ""
    tokenizer: str = ""

    @property
    def version(self) -> str:
        return _digest(msgspec.json.encode(self))

    def trust_in(self, setting: Setting, bound: str) -> Trust | None:
        """None where it was calibrated on other code alone."""
        return self.trust.get(setting, {}).get(bound) if self.trust else Trust()


def read_config(folder: Path) -> Config:
    try:
        fields = msgspec.json.decode((folder / _CONFIG).read_bytes(), type=dict)
        if fields.get("format", 1) == 1:
            fields = _from_format_1(fields)
        if fields["format"] != FORMAT_VERSION:
            raise ModelError(f"the model in {folder} was made by another version of Big-O Lens; train it again")
        return msgspec.convert(fields, Config, str_keys=True)
    except (OSError, msgspec.DecodeError) as error:
        raise ModelError(f"{folder} holds no Big-O Lens model ({error})") from None


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It trusted the model alike in all code."""
    least = fields.get("overrule", 0.0)
    lines = msgspec.convert(fields.get("calibration", {}), dict[str, tuple[float, float]])
    trust = {bound: msgspec.to_builtins(Trust(0.0, *lines.get(bound, (1.0, 0.0)), least)) for bound in BOUNDS}
    return fields | {"format": 2, "trust": dict.fromkeys(Setting, trust), "keeps_nesting": False, "allows_ties": False}


def read_part(folder: Path, name: str) -> bytes:
    try:
        data = (folder / Path(name).name).read_bytes()
    except OSError as error:
        raise ModelError(f"the model in {folder} is incomplete ({error})") from None
    if _digest(data) not in name:
        raise ModelError(f"{folder / name} is damaged")
    return data


def existing_parts(folder: Path) -> set[str]:
    """The files of the model, of any format, that writing to `folder` replaces. A foreign `config.json` raises."""
    try:
        fields = msgspec.json.decode((folder / _CONFIG).read_bytes(), type=dict)
        parts = {Path(fields[part]).name for part in ("weights", "tokenizer") if fields["format"] and fields["reads"]}
    except FileNotFoundError:
        return set()
    except (msgspec.DecodeError, KeyError, TypeError):
        raise ModelError(f"{folder / _CONFIG} is not a Big-O Lens model's; remove it or use another folder") from None
    return parts


def write(folder: Path, config: Config, weights: bytes, tokenizer: bytes) -> None:
    """The configuration is replaced last and in one step, so an interruption leaves the previous model whole."""
    previous = existing_parts(folder)
    config = replace(
        config, weights=f"model-{_digest(weights)}.safetensors", tokenizer=f"tokenizer-{_digest(tokenizer)}.json"
    )
    replace_file(folder / config.weights, weights)
    replace_file(folder / config.tokenizer, tokenizer)
    replace_file(folder / _CONFIG, msgspec.json.format(msgspec.json.encode(config), indent=1) + b"\n")
    for name in previous - {config.weights, config.tokenizer}:
        (folder / name).unlink(missing_ok=True)


def copy(source: Path, folder: Path) -> None:
    config = read_config(source)
    write(folder, config, read_part(source, config.weights), read_part(source, config.tokenizer))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
