"""The real teachers, which download from Hugging Face."""

import numpy as np
import pytest

pytest.importorskip("transformers", reason="needs the teacher extra")

from huggingface_hub import hf_hub_download

from edge_service.formats.labels import LabelledPhoto
from edge_service.models.pixels import resize
from training.ice import bridge_loss, lessons, outlines
from training.ice.bridge_loss import BridgeLoss, Mimics
from training.ice.bridge_samples import BridgeSampler
from training.ice.data import Photo
from training.ice.fit import IceSettings
from training.ice.model import IceNet
from training.ice.outlines import outline_objects
from training.run import DEVICE, Run


@pytest.fixture(scope="module", autouse=True)
def hub():
    try:
        for name in (lessons.teacher.TEACHER, outlines._SAM, bridge_loss._DINO):
            hf_hub_download(name, "config.json")
    except OSError as error:
        pytest.skip(f"cannot download the teachers: {error}")


@pytest.fixture(scope="module")
def photos(voyage):
    def photo(t, berg):
        labels = {"iceberg": berg, "any_ice": berg}
        record = LabelledPhoto(path=None, split="train", group=str(t), labels=labels)
        return Photo(record, resize(voyage.frame(t), (320, 180)))

    return [photo(15, True), photo(1, False)]


def test_the_largest_outline_is_the_iceberg(photos):
    rows, columns = np.nonzero(outline_objects(photos[:1])[0, 0])
    assert (columns.mean() / 128, rows.mean() / 128) == pytest.approx((0.6, 0.37), abs=0.06)


def test_lessons_are_asked_for_once_and_reach_every_mimic(photos, tmp_path, monkeypatch):
    run = Run(tmp_path, "ice", IceSettings(data=[]))
    first = lessons.taught(photos, 0, run)
    monkeypatch.setattr(lessons, "outline_objects", None)
    monkeypatch.setattr(lessons.teacher, "embed", None)
    again = lessons.taught(photos, 0, run)
    np.testing.assert_array_equal(again.views.targets, first.views.targets)

    sampler, rng, mimics = BridgeSampler(photos, again), np.random.default_rng(0), Mimics()
    loss_of = BridgeLoss(mimics.to(DEVICE), 1, taught=True)
    loss_of(IceNet("bridge").to(DEVICE), [sampler.draw(rng) for _ in range(4)]).backward()
    assert all(parameter.grad.abs().sum() > 0 for parameter in mimics.parameters())
