"""From a user's own files to a model that the ship loads."""

import csv
import json
from unittest import mock

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from safetensors.torch import save_file
from torchvision.models import resnet34
from typer.testing import CliRunner

from benchmarks.rig.clips import synthetic_chips
from edge_service.errors import BergwatchError, InputError, ModelError
from edge_service.formats.photos import encode_jpeg
from edge_service.models.chip import Chip
from edge_service.models.ice import IceModel
from edge_service.models.pixels import INPUT_SIZE, resize
from edge_service.models.sar import SarModel
from edge_service.models.session import load_model
from export import cli as export_cli
from export import ice as export_ice
from export.graph import require_auc_kept
from tests.support import ROOT, kaggle_record
from training import cli as train_cli
from training.ice import fit
from training.ice.torch_model import net_from_onnx, unfold_batch_norms
from training.run import Run, load_checkpoint


def run(cli, *arguments):
    result = CliRunner().invoke(cli.app, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def run_until_step(step, *arguments):
    def save_then_die(self, state, *name, save=Run.save):
        save(self, state, *name)
        if state.get("step") == step:
            raise InterruptedError

    with mock.patch.object(Run, "save", save_then_die), pytest.raises(InterruptedError):
        run(train_cli, *arguments)


def as_release_0_1_0_left_it(folder):
    checkpoint = load_checkpoint(folder)
    mimics = checkpoint.pop("mimics")
    checkpoint["to_teacher"] = {name: mimics[f"whole.{name}"] for name in ("weight", "bias")}
    del checkpoint["optimiser"]["param_groups"][-1]["params"][2:], checkpoint["settings"]["prune"]
    torch.save(checkpoint, folder / "checkpoint.pt")
    (folder / "settings.json").write_text(json.dumps(checkpoint["settings"]))


@pytest.fixture(scope="module")
def photos(tmp_path_factory, voyage):
    folder, rows = tmp_path_factory.mktemp("photos"), ["file,split,iceberg,any_ice"]
    for n in range(48):
        berg = int(n % 4 > 0)
        picture = resize(voyage.frame(13 + n / 12 if berg else -n), (320, 180))
        (folder / f"{n}.jpg").write_bytes(encode_jpeg(picture))
        rows.append(f"{n}.jpg,{'test' if n < 4 else 'train'},{berg},{berg}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


def test_the_shipped_files_weights_come_back_as_a_trainable_net(ice_model, voyage):
    pictures = np.stack([resize(voyage.frame(t), INPUT_SIZE) for t in (1, 12, 16)])
    net = net_from_onnx(None)
    unfold_batch_norms(net, pictures)
    for mode in (net.eval, net.train):
        scores = mode()(torch.from_numpy(pictures))[0].sigmoid().detach().numpy()
        assert scores == pytest.approx(ice_model.run(pictures)[0], abs=0.08)


def test_fine_tune_resume_export_and_evaluate(photos, tmp_path, monkeypatch, ice_model):
    monkeypatch.setattr(fit, "_SAVE_EVERY", 2)
    monkeypatch.setattr(export_ice, "_CALIBRATION_PICTURES", 16)
    train = (
        "ice",
        photos,
        "--init",
        "shipped",
        "--no-teacher",
        "--step-scale",
        0.001,
        "--batch-size",
        8,
    )
    run(train_cli, *train, "-o", tmp_path / "whole")
    run_until_step(2, *train, "-o", tmp_path / "cut")
    as_release_0_1_0_left_it(tmp_path / "cut")
    with pytest.raises(InputError, match="stopped at step 2"):
        run(export_cli, tmp_path / "cut", "-o", tmp_path / "ice.onnx")
    with pytest.raises(InputError, match="other settings"):
        run(train_cli, *train, "--seed", 1, "-o", tmp_path / "cut")
    run(train_cli, *train, "-o", tmp_path / "cut")
    torch.testing.assert_close(
        *(load_checkpoint(tmp_path / name)["model"] for name in ("whole", "cut"))
    )

    run(export_cli, tmp_path / "cut", "-o", tmp_path / "ice.onnx")
    model = load_model(IceModel, tmp_path / "ice.onnx")
    assert set(model.card.thresholds) == {"iceberg", "any_ice"}
    assert model.run(np.zeros((7, 144, 256, 3), np.uint8))[1].shape == (7, 10, 5, 8)
    assert str(ROOT).encode() not in model.path.read_bytes()
    output = run(
        train_cli,
        "evaluate",
        photos,
        "--model",
        model.path,
        "--against",
        ice_model.path,
        "-o",
        tmp_path,
    )
    assert "iceberg recall: 1.000 (3/3" in output
    assert "wet glass (never trained for) 3" in (tmp_path / "report.md").read_text()


def test_a_new_net_is_pruned_once_wherever_its_run_is_cut(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "_SAVE_EVERY", 1)
    save_file(resnet34().state_dict(), tmp_path / "imagenet.safetensors")
    options = ("--init", tmp_path / "imagenet.safetensors", "--no-teacher", "--batch-size", 2)
    train = ("ice", photos, *options, "--step-scale", 0.0013, "-o")  # 5 steps, then 2 pruned
    run(train_cli, *train, tmp_path / "whole")
    run_until_step(5, *train, tmp_path / "cut")
    run_until_step(6, *train, tmp_path / "cut")
    run(train_cli, *train, tmp_path / "cut")
    whole, cut = (load_checkpoint(tmp_path / name)["model"] for name in ("whole", "cut"))
    torch.testing.assert_close(cut, whole)
    assert len(cut["backbone.layer4.2.conv1.weight"]) < 512


def test_the_paper_recipe_trains_and_a_worse_model_fails_against_the_shipped(
    photos, tmp_path, ice_model
):
    save_file(resnet34().state_dict(), tmp_path / "imagenet.safetensors")
    options = ("--recipe", "paper", "--init", tmp_path / "imagenet.safetensors", "--batch-size", 4)
    run(train_cli, "ice", photos, *options, "--step-scale", 0.0001, "-o", tmp_path / "run")
    checkpoint = load_checkpoint(tmp_path / "run")
    assert (checkpoint["steps"], checkpoint["settings"]["true_negative_weight"]) == (3, 0.4)
    checkpoint["model"]["head.6.bias"] -= 1e4
    torch.save(checkpoint, tmp_path / "blind.pt")
    with pytest.raises(BergwatchError, match="iceberg from 3 to 0"):
        run(
            train_cli,
            "evaluate",
            photos,
            "--quick",
            "--model",
            tmp_path / "blind.pt",
            "--against",
            ice_model.path,
            "-o",
            tmp_path,
        )


def test_kaggle_files_to_a_submission_and_a_model(tmp_path):
    bands, truth = synthetic_chips(44)
    records = [
        kaggle_record(f"c{n}", bands[n], inc_angle="na", is_iceberg=int(truth[n]), fold=n // 20)
        for n in range(40)
    ]
    (tmp_path / "train.json").write_text(json.dumps(records))
    (tmp_path / "test.json").write_text(
        json.dumps([kaggle_record(f"t{n}", bands[n]) for n in range(40, 44)])
    )
    run(
        train_cli,
        "sar",
        tmp_path / "train.json",
        "--unlabelled",
        tmp_path / "test.json",
        "--step-scale",
        0.015,
        "-o",
        tmp_path / "run",
    )
    rows = list(csv.DictReader((tmp_path / "run/submission.csv").read_text().splitlines()))
    assert [(row["id"], round(float(row["is_iceberg"]))) for row in rows] == [
        (f"t{n}", n % 2) for n in range(40, 44)
    ]
    run(export_cli, tmp_path / "run", "-o", tmp_path / "sar.onnx")
    verdicts = load_model(SarModel, tmp_path / "sar.onnx").classify(
        [Chip("", chip) for chip in bands[40:]]
    )
    assert [verdict.p_iceberg >= 0.5 for verdict in verdicts] == [False, True] * 2


def test_export_refuses_a_fall_in_auc():
    require_auc_kept("iceberg", 0.990, 0.986)
    with pytest.raises(ModelError, match="nothing was written"):
        require_auc_kept("iceberg", 0.990, 0.984)
