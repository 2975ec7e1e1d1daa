"""The papers' encoders cannot be downloaded everywhere, so folders in their formats stand in for them."""

import json

import pytest
from transformers import AutoConfig, AutoModel

from bigolens.inference.folder import Config
from bigolens.inference.messages import Unit
from bigolens.inference.readers import load_reader, with_brackets
from bigolens_training.encoders import new_network

NESTED = "def f(a):\n    for x in a:\n        g()\n        for y in a:\n            g()\n"
IN_TURN = "def f(a):\n    for x in a:\n        g()\n    for y in a:\n        g()\n"
MARKS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
SIZES = {
    "roberta": {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1},
    "t5": {"d_model": 8, "d_ff": 8, "d_kv": 8, "num_layers": 1, "num_heads": 1},
}


def stand_in(folder, kind, extras=(), **settings):
    vocabulary = {token: at for at, token in enumerate([*MARKS, *extras, *"abcdefghijklmnopqrstuvwxyz():Ġ"])}
    AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=len(vocabulary), **SIZES[kind])).save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "RobertaTokenizer"}))
    (folder / "special_tokens_map.json").write_text(json.dumps(settings))
    return new_network(str(folder), [], ["bfs"], seed=0), list(vocabulary)


def ids(reader, source):
    ((chunk,),) = reader.chunks(Unit("function", 0, [], [source]))
    return [each for (each,) in chunk]


def test_blocks_get_brackets_only_where_indentation_makes_them():
    assert with_brackets(NESTED) == "def f(a): ( for x in a: ( g() for y in a: ( g() ) ) )"
    assert with_brackets(IN_TURN) == "def f(a): ( for x in a: ( g() ) for y in a: ( g() ) )"
    assert with_brackets("int f() {\n  return g(a,\n     b);\n}") == "int f() { return g(a, b); }"


def test_nested_and_sequential_loops_differ_except_in_a_stored_model_that_never_saw_nesting(tmp_path):
    reader = stand_in(tmp_path, "roberta")[0].reader
    assert ids(reader, NESTED) != ids(reader, IN_TURN)
    stored = load_reader(Config("source", {}, 512, {}, keeps_nesting=False), reader.dump())
    assert ids(stored, NESTED) == ids(stored, IN_TURN)


@pytest.mark.parametrize(
    ("extras", "start"), [(["<encoder-only>"], ["<s>", "<encoder-only>", "</s>", "a"]), ([], ["<s>", "a"])]
)
def test_only_unixcoder_is_told_its_mode_also_after_saving(tmp_path, extras, start):
    network, tokens = stand_in(tmp_path, "roberta", extras)
    reader = load_reader(network.config, network.reader.dump())
    assert [tokens[each] for each in ids(reader, "a")] == [*start, "</s>"]


def test_codet5_loads_with_its_extra_tokens_stored_as_objects(tmp_path):
    extra = {"content": "<extra_id_0>", "single_word": False, "lstrip": True, "rstrip": False, "normalized": True}
    network, tokens = stand_in(tmp_path, "t5", ["<extra_id_0>"], additional_special_tokens=[extra])
    assert [tokens[each] for each in ids(network.reader, "a")] == ["<s>", "a", "</s>"]
    assert len(network.features([Unit("function", 0, [], [NESTED])])) == 1
