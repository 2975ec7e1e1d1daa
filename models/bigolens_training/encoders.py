"""Untrained networks: the small encoder over IR, or any Hugging Face encoder over source text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from tokenizers.processors import TemplateProcessing
from transformers import AutoConfig, AutoTokenizer
from transformers.models.auto.tokenization_auto import get_tokenizer_config

from bigolens.inference.folder import Config
from bigolens.inference.network import Network, encoder_class
from bigolens.inference.readers import LineReader, SourceReader
from bigolens.report import LEARNED_ALGORITHMS
from bigolens_training.corpora import BadInput
from bigolens_training.examples import Example

IR = "ir"
_LINES, _TOKENS = 96, 512
_VOCABULARY, _WIDTH, _LAYERS = 32_000, 128, 2
_UNIXCODER_MODE = "<encoder-only>"


def new_network(
    encoder: str,
    examples: Sequence[Example],
    algorithms: Iterable[str],
    seed: int,
    tuned_layers: int | None = None,
) -> Network:
    """`tuned_layers` freezes all but the last layers of a pretrained encoder."""
    torch.manual_seed(seed)
    thresholds = dict.fromkeys(algorithms, 0.5)
    network = _over_ir(examples, thresholds) if encoder == IR else _over_source(encoder, thresholds, tuned_layers)
    # Most code holds no given algorithm.
    torch.nn.init.constant_(network.algorithms[-1].get_parameter("bias"), -4.0)
    return network


def _over_ir(examples: Sequence[Example], thresholds: dict[str, float]) -> Network:
    documents = defaultdict(set)
    for example in examples:
        for unit in example.units:
            documents[example.group].update([unit.facts, *"\n".join(unit.bodies).split("\n")])
    of_learned_names = {example.group for example in examples if example.present.intersection(LEARNED_ALGORITHMS)}
    reader = LineReader.learn(documents.values(), _VOCABULARY, _LINES, [documents[each] for each in of_learned_names])
    settings = {
        "model_type": "bert",
        "vocab_size": 1,
        "type_vocab_size": 1,
        "max_position_embeddings": _LINES,
        "hidden_size": _WIDTH,
        "intermediate_size": 2 * _WIDTH,
        "num_hidden_layers": _LAYERS,
        "num_attention_heads": 4,
        "hidden_dropout_prob": 0.0,
        "attention_probs_dropout_prob": 0.0,
    }
    return Network(Config("ir", settings, _LINES, thresholds, weighs_facts=bool(reader.facts)), reader)


def _over_source(name: str, thresholds: dict[str, float], tuned_layers: int | None) -> Network:
    try:
        settings = AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = _tokenizer_of(name, settings)
        encoder = encoder_class(settings).from_pretrained(
            name, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot load the encoder {name}: {error}") from None
    if tuned_layers is not None:
        depth = encoder.config.num_hidden_layers
        stack = next(each for each in encoder.modules() if isinstance(each, torch.nn.ModuleList) and len(each) == depth)
        encoder.requires_grad_(False)
        stack[max(depth - tuned_layers, 0) :].requires_grad_(True)
    window = min(_TOKENS, tokenizer.model_max_length)
    config = Config("source", encoder.config.to_dict(), window, thresholds)
    return Network(config, SourceReader(tokenizer.backend_tokenizer, window), encoder)


def _tokenizer_of(name: str, settings: Any) -> Any:
    """As the encoder's own code sets it up."""
    # CodeT5+ is a T5 with RoBERTa's tokenizer, whose extra tokens are stored in a form that transformers 5 refuses.
    is_codet5 = settings.model_type == "t5" and "Roberta" in get_tokenizer_config(name).get("tokenizer_class", "")
    extras: dict[str, Any] = {"additional_special_tokens": []} if is_codet5 else {}
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **extras)
    vocabulary = tokenizer.get_vocab()
    if _UNIXCODER_MODE in vocabulary:
        marks = [(mark, vocabulary[mark]) for mark in ("<s>", _UNIXCODER_MODE, "</s>")]
        template = TemplateProcessing(f"<s> {_UNIXCODER_MODE} </s> $A </s>", special_tokens=marks)
        tokenizer.backend_tokenizer.post_processor = template
    return tokenizer
