"""`bergwatch-train evaluate`: an ice model on labelled photos, through the ship's own path."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve

from edge_service.errors import BergwatchError
from edge_service.formats.labels import read_labels
from edge_service.lookout.lookout import Lookout
from edge_service.lookout.overlay import with_heat
from edge_service.lookout.sweep import SWEEP_WIDTH
from edge_service.models.ice import IceModel
from edge_service.models.labels import LABELS
from edge_service.models.pixels import INPUT_SIZE, resize, resize_to_width
from edge_service.models.session import load_model
from training.ice.conditions import Scored, graded, score, thumbnail
from training.ice.data import BERG, ICE, Photo, load_photos, targets
from training.ice.distortions import GRADED, TRAINED_FOR
from training.ice.grad_cam import grad_cam
from training.ice.model import IceNet
from training.ice.range_trial import report_range
from training.ice.report import Report
from training.ice.torch_model import open_ice_model
from training.metrics import Confusion, Rate, auc
from training.run import progress

_WORST = 8


def evaluate_model(
    data: Sequence[Path],
    path: Path | None,
    folder: Path,
    *,
    split: str | None,
    against: Path | None,
    quick: bool,
) -> None:
    model, net = open_ice_model(path)
    old = against and load_model(IceModel, against)
    has_test = any(photo.split == "test" for source in data for photo in read_labels(source))
    split = split or ("test" if has_test else "all")
    photos, lookout = load_photos(data, split, SWEEP_WIDTH), Lookout(model)
    clean = score(lookout, photos)
    report = Report(folder, f"{model.id} on {len(photos)} photos (`{split}`)")
    headline = _headline(photos, clean)
    report.section("Headline", "At the model's own thresholds. In brackets: counts; 95% interval.")
    report.table(("measure", "value"), headline.items())
    _per_class(report, model, photos, clean)
    if not quick:
        _distortions(report, lookout, photos, clean)
        report_range(report, model, photos)
    _examples(report, net, photos, clean)
    report.write()
    for name, value in headline.items():
        print(f"{name}: {value}")
    print(f"The whole report is {report.path}")
    if old:
        _require_recall_kept(targets(photos), clean, score(Lookout(old), photos), old.id)


def _headline(photos: Sequence[Photo], scored: Scored) -> dict[str, Rate | str]:
    truth, berg = targets(photos), scored.detected[:, BERG]
    has_berg, ice_free = truth[:, BERG] == 1, truth[:, ICE] == 0
    full_size = np.array([photo.full_size for photo in photos])
    land = np.array([photo.record.view == "land" for photo in photos])
    berg_auc = auc(scored.scores[has_berg, BERG], scored.scores[ice_free, BERG])
    return {
        "iceberg recall": Rate.of(berg[has_berg]),
        "iceberg recall, full-size photos": Rate.of(berg[has_berg & full_size]),
        "iceberg AUC against ice-free photos": f"{berg_auc:.4f}",
        "any_ice recall": Rate.of(scored.detected[truth[:, ICE] == 1, ICE]),
        "ice-free photos with any label": Rate.of(scored.flagged[ice_free]),
        "ice-free photos called iceberg": Rate.of(berg[ice_free]),
        "ice-free land with any label": Rate.of(scored.flagged[ice_free & land]),
        "iceberg-free ice called iceberg": Rate.of(
            berg[(truth[:, ICE] == 1) & (truth[:, BERG] == 0)]
        ),
    }


def _per_class(report: Report, model: IceModel, photos: Sequence[Photo], scored: Scored) -> None:
    truth, detected = targets(photos), scored.detected.copy()
    # The API gives no score for a class that is not assessed, so ask the graph itself.
    raw = np.concatenate(
        [model.run(resize(p.picture, model.card.input_size)[None])[0] for p in photos]
    )
    scores = np.where(np.isnan(scored.scores), raw, scored.scores)
    figure, rows = Figure(figsize=(13, 5.4), layout="constrained"), []
    for i, label in enumerate(model.card.labels):
        name = label.name if label.assessed else f"{label.name} (not assessed)"
        if not label.assessed:
            detected[:, i] = (raw[:, i] >= label.threshold) & detected[:, ICE]
        counts, known = Confusion.of(detected[:, i], truth[:, i]), ~np.isnan(truth[:, i])
        rows.append((name, label.threshold, *counts.table_3().values()))
        axes = figure.add_subplot(2, 5, i + 1, xlim=(0, 1.03), ylim=(0, 1.03))
        axes.set(xlabel="recall", ylabel="precision")
        axes.set_title(f"{name}\n{counts.tp + counts.fn} positives", fontsize=9)
        if counts.tp + counts.fn:
            precision, recall, _ = precision_recall_curve(truth[known, i], scores[known, i])
            axes.step(recall, precision, where="post")
            axes.plot(
                counts.tp / (counts.tp + counts.fn),
                Rate(counts.tp, counts.tp + counts.fp).value,
                "o",
            )
    pooled = Confusion.of(detected[:, :ICE], truth[:, :ICE]).table_3()
    report.section("Each class", "Arctic Vision's six metrics. A dot marks each operating point.")
    report.table(
        ("class", "threshold", *pooled), [*rows, ("nine classes pooled", "", *pooled.values())]
    )
    report.figure("Precision and recall", figure)


def _distortions(report: Report, lookout: Lookout, photos: Sequence[Photo], clean: Scored) -> None:
    truth = targets(photos)
    truth[:, [not label.assessed for label in lookout.model.card.labels]] = np.nan

    def figures(scored: Scored) -> tuple[Rate, Rate, float, float]:
        right = ((scored.detected == truth) | np.isnan(truth)).all(1).mean()
        f1 = Confusion.of(scored.detected[:, :ICE], truth[:, :ICE]).f1
        recall = Rate.of(scored.detected[truth[:, BERG] == 1, BERG])
        return recall, Rate.of(scored.flagged[truth[:, ICE] == 0]), f1, float(right)

    results = {
        "as taken": figures(clean),
        "shrunk to 128 px": figures(score(lookout, photos, thumbnail)),
    }
    figure = Figure(figsize=(12, 3.4), layout="constrained")
    plots = [figure.add_subplot(1, 3, n, xlabel="level", xticks=range(4)) for n in (1, 2, 3)]
    for name in progress(list(GRADED), "distortions"):
        shown = name if name in TRAINED_FOR else f"{name} (never trained for)"
        levels = [figures(score(lookout, photos, graded(name, level))) for level in (1, 2, 3)]
        results |= {f"{shown} {level}": row for level, row in enumerate(levels, 1)}
        curves = [(r.value, f.value, f1) for r, f, f1, _ in [results["as taken"], *levels]]
        for axes, curve in zip(plots, np.transpose(curves), strict=True):
            axes.plot(curve, marker="o", label=shown)
    names = ("iceberg recall", "ice-free flagged", "F1, assessed classes")
    for axes, name in zip(plots, names, strict=True):
        axes.set(title=name, ylim=(0, 1.02))
    plots[1].legend()
    report.section(
        "Distortions",
        "Degradation is the paper's Table 4 measure: the fall in the share of photos with every "
        "label right.",
    )
    best = results["as taken"][3]
    rows = [(name, *row[:3], best - row[3]) for name, row in results.items()]
    report.table(("condition", *names, "degradation"), rows)
    report.figure("Distortions", figure)


def _examples(report: Report, net: IceNet, photos: Sequence[Photo], scored: Scored) -> None:
    truth = targets(photos)
    label = ICE if np.isnan(scored.scores[:, BERG]).all() else BERG
    scores, alarm = scored.scores[:, label], np.nanmax(scored.scores[:, [BERG, ICE]], 1)
    present = [int(i) for i in scores.argsort() if truth[i, label] == 1]
    ice_free = [int(i) for i in (-alarm).argsort() if truth[i, ICE] == 0]
    report.section("Examples", f"With Grad-CAM for `{LABELS[label]}` from the last residual block.")
    for name, chosen in (
        ("Worst misses", present[:_WORST]),
        ("Worst false alarms", ice_free[:_WORST]),
        ("Typical finds", present[:: max(1, len(present) // _WORST)][1 : _WORST + 1]),
    ):
        captioned = []
        for i in chosen:
            picture = resize_to_width(photos[i].picture, 320)
            overlay = with_heat(picture, grad_cam(net, photos[i].picture, label), INPUT_SIZE)
            said = f"{LABELS[label]} {scores[i]:.2f}, any_ice {scored.scores[i, ICE]:.2f}"
            outcome = "flagged" if scored.flagged[i] else "not flagged"
            captioned.append((overlay, f"{photos[i].record.path.name}\n{said}: {outcome}"))
        report.pictures(name, captioned)


def _require_recall_kept(truth: np.ndarray, new: Scored, old: Scored, old_id: str) -> None:
    fallen = []
    for i, label in enumerate(LABELS):
        now, before = (Rate.of(scored.detected[truth[:, i] == 1, i]) for scored in (new, old))
        if now.hits < before.hits:
            fallen.append(f"{label} from {before.hits} to {now.hits} of {now.total}")
    if fallen:
        raise BergwatchError(f"recall has fallen against {old_id}: {'; '.join(fallen)}")
    print(f"No label's recall is lower than {old_id}'s.")
