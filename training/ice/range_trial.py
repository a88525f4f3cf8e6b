"""How small an iceberg is found, and how well placed, on composites of known geometry."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from edge_service.lookout.lookout import Lookout
from edge_service.lookout.view import View
from edge_service.models.ice import IceModel
from edge_service.models.pixels import resize
from training.ice.composites import Cutout, composite_frame, gather_materials
from training.ice.data import Photo
from training.ice.report import Report
from training.metrics import Rate
from training.run import progress

WIDTHS = (24, 32, 48, 64, 96, 192, 384)
_TARGET_WIDTH, _MOST_TRIALS = 48, 100
_LENS = View(field_of_view_deg=60)
_FOUND_WITHIN_DEG = 6.0


def report_range(report: Report, model: IceModel, photos: Sequence[Photo]) -> None:
    materials, rng = gather_materials(photos), np.random.default_rng(0)
    if not materials.complete:
        return
    lookout = Lookout(model, _LENS)

    def trial(cutout: Cutout, width: int, *, only_sea: bool = False) -> tuple[bool, bool, float]:
        """Whether anything was flagged; whether by the whole frame; the least bearing error."""
        frame, x = composite_frame(materials, cutout, width, rng, only_sea=only_sea)
        look, true = lookout.look(frame), _LENS.bearing(x) or 0
        errors = [(abs((_LENS.bearing(b.x) or 0) - true), b) for b in look.bergs if b.firm]
        by_frame = any(error < _FOUND_WITHIN_DEG and not berg.by_sweep for error, berg in errors)
        return bool(look.detected), by_frame, min((error for error, _ in errors), default=np.inf)

    bergs, rows, curves = materials.bergs[:_MOST_TRIALS], [], []
    for width in progress(WIDTHS, "composites"):
        _, by_frame, errors = np.array([trial(berg, width) for berg in bergs]).T
        found = errors < _FOUND_WITHIN_DEG
        rates = Rate.of(by_frame), Rate.of(found), Rate.of(errors[found] <= 3)
        rows.append((width, *rates))
        curves.append([rate.value for rate in rates[:2]])
    report.section(
        "Range, on composites",
        "Icebergs cut from these photos and pasted on the horizon of their ice-free seas, in a "
        f"1920 px frame with a 60° lens. Found means reported within {_FOUND_WITHIN_DEG:g}°.",
    )
    report.table(("width, px", "whole frame only", "with the sweep", "of those, within 3°"), rows)
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.semilogx(WIDTHS, curves, marker="o", label=["whole frame only", "with the sweep"])
    axes.set_xticks(WIDTHS, map(str, WIDTHS))
    axes.minorticks_off()
    axes.set(
        xlabel="iceberg's width in a 1920 px frame", ylabel="recall on composites", ylim=(0, 1.02)
    )
    axes.legend()
    report.figure("Range", figure)

    controls = materials.controls[:_MOST_TRIALS]
    ice_free = [photo.picture for photo in photos if photo.ice_free][: 3 * _MOST_TRIALS]
    flagged = {
        "ships, surf, cloud and snow, pasted": [trial(c, _TARGET_WIDTH)[0] for c in controls * 2],
        "sea in an iceberg's outline, pasted": [
            trial(b, _TARGET_WIDTH, only_sea=True)[0] for b in bergs
        ],
        "ice-free photos at 1080p": [
            bool(lookout.look(resize(p, (1920, 1080))).detected) for p in ice_free
        ],
    }
    header = (
        f"control ({_TARGET_WIDTH} px where pasted)",
        "frames with any label, all tiles together",
    )
    report.table(header, [(name, Rate.of(np.array(hits))) for name, hits in flagged.items()])
