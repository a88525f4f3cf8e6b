import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_service.errors import ModelError
from edge_service.models.ice import IceModel
from edge_service.models.pixels import INPUT_SIZE, resize
from edge_service.models.sar import SarModel
from edge_service.models.session import load_model, parse_card, seal
from tests.support import needs


def test_a_copy_of_the_one_file_is_the_same_model(ice_model, tmp_path):
    copy = load_model(IceModel, tmp_path / shutil.copy(ice_model.path, tmp_path))
    assert (copy.id, copy.self_check()) == (ice_model.id, ice_model.self_check())


def flip_a_weight(data):
    return data[:50_000] + bytes([data[50_000] ^ 1]) + data[50_001:]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (flip_a_weight, "damaged"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: b"", "cut short"),
        (lambda data: seal(data.replace(b'"format":1', b'"format":2')), "upgrade bergwatch"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(sar_model, tmp_path, damage, words):
    (tmp_path / "bad.onnx").write_bytes(damage(sar_model.path.read_bytes()))
    with pytest.raises(ModelError, match=words):
        load_model(SarModel, tmp_path / "bad.onnx")


def test_wrong_results_on_this_cpu_are_refused(monkeypatch):
    right = SarModel.run
    monkeypatch.setattr(SarModel, "run", lambda self, bands: 1 - right(self, bands))
    with pytest.raises(ModelError, match="wrong results on this CPU"):
        load_model(SarModel)


def test_the_wrong_kind_and_a_missing_provider_fail_loudly(sar_model):
    with pytest.raises(ModelError, match="kind sar, not ice"):
        load_model(IceModel, sar_model.path)
    with pytest.raises(ModelError, match="no tensorrt execution provider"):
        load_model(SarModel, provider="tensorrt")


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=5,
)


@given(data=st.data(), value=ANY_JSON)
def test_any_change_to_a_card_gives_a_card_or_a_model_error(ice_model, data, value):
    fields = ice_model.card.model_dump(mode="json")
    key = data.draw(st.sampled_from([*fields, None]))
    try:
        card = parse_card(IceModel, json.dumps(fields | {key: value} if key else value))
    except ModelError:
        return
    assert all(0 < threshold < 1 for threshold in card.thresholds.values())


def test_shipped_files_are_int8_with_recall_oriented_thresholds(ice_model, sar_model):
    assert ice_model.card.precision == sar_model.card.precision == "int8"
    assert max(ice_model.card.thresholds.values()) <= 0.5
    assert "floeberg" in ice_model.card.not_assessed


@needs("qemu-x86_64")
def test_int8_is_right_on_a_cpu_without_vnni(ice_model, sar_model):
    script = """
import json
from edge_service.models.ice import IceModel
from edge_service.models.sar import SarModel
from edge_service.models.session import load_model
print(json.dumps([x for kind in (IceModel, SarModel) for x in load_model(kind).self_check()]))
"""
    command = ["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", script]
    there = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert there == pytest.approx(ice_model.self_check() + sar_model.self_check(), abs=0.1)


def test_a_fine_checkerboard_shrinks_to_grey_without_aliasing():
    board = (np.indices((1080, 1920)).sum(0) % 2 * 255).astype(np.uint8)
    assert np.abs(resize(np.dstack([board] * 3), INPUT_SIZE).astype(int) - 128).max() <= 1
