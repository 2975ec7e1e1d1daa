import re
import shutil
import subprocess
import sys
import time

import pytest
import torch

from bigolens.cache import Cache
from bigolens.inference import client, folder
from bigolens.inference.client import ModelClient
from bigolens.inference.engine import Engine
from bigolens.inference.messages import Unit
from bigolens.inference.units import units_of
from bigolens_training.__main__ import main
from bigolens_training.analysed import analyse
from bigolens_training.devices import has_native_bf16, on_best_device
from bigolens_training.generated import generated_rows


@pytest.fixture(scope="module")
def units():
    return [unit for row in generated_rows(25) for unit in units_of(analyse(row.code, "python"))]


@pytest.fixture
def engine():
    return Engine.load(folder.SHIPPED, "cpu", pytest.fail)


def growths(predictions):
    return [each.time and each.time.growth for each in predictions]


def test_the_shipped_model_is_small_and_half_precision():
    (weights,) = folder.SHIPPED.glob("*.safetensors")
    assert weights.stat().st_size < 15e6
    assert b'"F32"' not in weights.read_bytes()[:20_000]


def test_batching_changes_no_answer(engine, units):
    together, alone = engine.predict(units), [engine.predict([unit])[0] for unit in units]
    assert growths(together) == growths(alone)
    estimates = [(unit, a.time, b.time) for unit, a, b in zip(units, together, alone, strict=True) if unit.time]
    assert estimates
    for unit, first, second in estimates:
        assert first.growth in unit.time
        assert 0 < first.confidence == pytest.approx(second.confidence, abs=1e-3)


def test_half_precision_changes_no_answer(engine, units):
    expected = engine.predict(units)
    engine.network.half()
    assert growths(engine.predict(units)) == growths(expected)


def test_check_engine_compares_the_engine_with_a_plain_loop(tmp_path, capsys):
    for number, row in enumerate(generated_rows(5)):
        (tmp_path / f"{number}.py").write_text(row.code)
    assert main(["check-engine", str(tmp_path)]) == 0
    assert re.search(r"cpu, engine: .* 100.0% of answers the same", capsys.readouterr().out)


def test_the_end_of_a_long_unit_is_read(engine):
    start = "@depth0 @top = v0 0\n" * (5 * engine.network.config.window)
    long = [Unit("function", 0, [start + end], []) for end in ("@depth0 @top return v0", "@depth1 @top each i0 a0")]
    assert not torch.allclose(*engine.network.features(long))


def test_running_out_of_memory_makes_batches_smaller(engine, units, monkeypatch):
    expected, encode = growths(engine.predict(units)), engine.network._encode_batch

    def with_little_memory(chunks):
        if sum(map(len, chunks)) > 150:
            raise torch.OutOfMemoryError
        return encode(chunks)

    monkeypatch.setattr(engine.network, "_encode_batch", with_little_memory)
    assert growths(engine.predict(units * 3)) == expected * 3


@pytest.mark.parametrize("fails_in", ["to", "features"])
def test_any_failure_of_cuda_moves_to_the_cpu_with_a_message(engine, units, monkeypatch, fails_in):
    expected, problems = growths(engine.predict(units)), []

    def fail(*arguments):
        raise torch.AcceleratorError("CUDA error: no kernel image is available\nMore advice")

    def to(network, *where):
        network.features = fail
        return fail() if fails_in == "to" else network

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(type(engine.network), "to", to)
    engine = Engine.load(folder.SHIPPED, "auto", problems.append)
    assert growths(engine.predict(units)) == expected
    assert problems == ["CUDA failed (CUDA error: no kernel image is available). The model runs on the CPU."]
    engine.network.features = fail
    with pytest.raises(torch.AcceleratorError):
        engine.predict(units)


def test_training_moves_to_the_cpu_too_and_uses_only_native_bf16(monkeypatch):
    def job(device):
        if device.type == "cuda":
            raise RuntimeError("CUBLAS_STATUS_NOT_INITIALIZED")
        return device.type

    problems = []
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    assert on_best_device("auto", job, problems.append) == "cpu"
    assert problems == ["CUDA failed (CUBLAS_STATUS_NOT_INITIALIZED). Training goes on with the CPU."]
    assert not has_native_bf16(torch.device("cuda"))


def test_worker_cache_priority_idleness_and_death(engine, units, tmp_path, monkeypatch):
    monkeypatch.setenv("BIGOLENS_CACHE_DIR", str(tmp_path))
    problems, finished = [], []
    model = ModelClient(None, "cpu", Cache(pytest.fail), problems.append)
    futures = {"background": model.predict(units * 40), "visible": model.predict(units[:1], urgent=True)}
    for name, future in futures.items():
        future.add_done_callback(lambda _, name=name: finished.append(name))
    assert growths(futures["background"].result(120)) == growths(engine.predict(units)) * 40
    assert (finished[0], model.device) == ("visible", "cpu")

    model._worker.kill()
    unseen = [Unit("function", 0, ["@depth0 @top break"], [])]
    assert [model.predict(unseen).result(30) for _ in range(2)] == [None, None]
    assert len(problems) == 1
    assert growths(model.predict(units).result(30)) == growths(engine.predict(units))
    model.close()
    assert model.predict(units).result(0) is None


def test_an_idle_worker_exits(monkeypatch):
    monkeypatch.setattr(client, "IDLE_SECONDS", 0.2)
    model = ModelClient(None, "cpu", None, pytest.fail)
    model.warm_up()
    worker = model._worker
    time.sleep(0.3)
    assert worker.wait(10) is not None
    model.close()


def test_damaged_weights_and_other_formats_are_named(units, tmp_path):
    copy = shutil.copytree(folder.SHIPPED, tmp_path / "model")
    (weights,) = copy.glob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:-2] + b"??")
    with pytest.raises(folder.ModelError, match="damaged"):
        Engine.load(copy, "cpu", pytest.fail)
    (copy / "config.json").write_text('{"format": 99}')
    problems = []
    model = ModelClient(copy, "cpu", None, problems.append)
    assert model.predict(units).result(30) is None
    assert "another version" in problems[0]
    model.close()


def test_the_client_imports_no_torch():
    code = "import sys, bigolens.inference.client, bigolens.inference.join; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
