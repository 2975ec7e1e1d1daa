"""A model on disk: `config.json` and the two files that it names, whose names hold their checksums."""

import hashlib
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import msgspec

from bigolens.files import replace_file

FORMAT_VERSION = 1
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
    calibration: dict[str, tuple[float, float]] = field(default_factory=dict)
    """For `time` and `space`, the slope and intercept from the choice's log-odds to those of being right."""
    overrule: float = 0.0
    """How probable another growth must be to replace the analysis's guess."""
    prototypes: dict[str, Prototype] = field(default_factory=dict)
    format: int = FORMAT_VERSION
    weights: str = ""
    tokenizer: str = ""

    @property
    def version(self) -> str:
        return _digest(msgspec.json.encode(self))


def read_config(folder: Path) -> Config:
    try:
        fields = msgspec.json.decode((folder / _CONFIG).read_bytes(), type=dict)
        if fields.get("format", FORMAT_VERSION) != FORMAT_VERSION:
            raise ModelError(f"the model in {folder} was made by another version of Big-O Lens; train it again")
        return msgspec.convert(fields, Config, str_keys=True)
    except (OSError, msgspec.DecodeError) as error:
        raise ModelError(f"{folder} holds no Big-O Lens model ({error})") from None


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
