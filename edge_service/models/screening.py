"""Is this chip like those that the SAR model learned from? If not, its score means nothing."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_service.models.card import Envelope, SarCard
from edge_service.models.chip import HH_HV, Bands, Chip, central_window, require_shape

_BLOCK = 5
_SPACING_TOLERANCE = 1.25
_LOWEST_DB, _HIGHEST_DB = -70, 70
_MOST_FILL = 0.02  # share of a window's pixels that may be zero


class UnscorableError(Exception):
    """A well-formed chip that is not what the model takes; the text is the cause for review."""


def window_in_db(chip: Chip, card: SarCard) -> Bands:
    """The model's window, as HH then HV in dB, converted as far as the chip says what it is."""
    require_shape(chip.bands, card.window)
    window = central_window(chip.bands, card.window)
    if chip.polarisations == HH_HV[::-1]:
        window = window[::-1]
    elif chip.polarisations not in (HH_HV, ()):
        raise UnscorableError(
            f"the bands are {'/'.join(chip.polarisations)}; the model knows HH/HV"
        )
    spacing = chip.pixel_spacing_m or card.pixel_spacing_m
    if not 1 / _SPACING_TOLERANCE <= spacing / card.pixel_spacing_m <= _SPACING_TOLERANCE:
        raise UnscorableError(f"{spacing:.3g} m pixels; the model knows {card.pixel_spacing_m:g} m")
    if chip.scale == "linear":
        if np.count_nonzero(window <= 0) > _MOST_FILL * window.size:
            raise UnscorableError("linear power is zero or less in places: no data, or already dB")
        # Noise removal leaves the odd pixel at or below zero.
        return np.asarray(10 * np.log10(np.maximum(window, 1e-4)))
    return window


@dataclass(frozen=True)
class Traits:
    """One value a chip in each array, in dB."""

    hh_clutter: np.ndarray
    """The median of 5 x 5 block means."""
    hv_clutter: np.ndarray
    speckle: np.ndarray
    """The mean step from one row to the next: smoothing or resampling changes it."""
    hh_lead: np.ndarray
    """How far HH is above HV, clutter and peak added."""
    patchiness: np.ndarray
    """From the 10th to the 70th percentile of HV block means: open water is even."""
    contrast: np.ndarray
    """The brightest 3 x 3 mean, above its band's clutter."""


def measure(windows: Bands) -> Traits:
    count, _, side, _ = windows.shape
    # All the bands as one tall picture, so that OpenCV makes one pass for the batch.
    tall = windows.reshape(-1, side)
    smooth = cv2.blur(tall, (3, 3)).reshape(count, 2, side, side)
    blocks = cv2.resize(tall, None, fx=1 / _BLOCK, fy=1 / _BLOCK, interpolation=cv2.INTER_AREA)
    ranked = np.sort(blocks.reshape(count, 2, -1))
    low, clutter, high = (ranked[..., int(q * ranked.shape[2])] for q in (0.1, 0.5, 0.7))
    peak = smooth[:, :, 1:-1].reshape(count, 2, -1).max(2)
    sample = windows[:, :, : side // 3]
    return Traits(
        hh_clutter=clutter[:, 0],
        hv_clutter=clutter[:, 1],
        speckle=np.abs(sample[:, :, 1:] - sample[:, :, :-1]).mean((1, 2, 3)),
        hh_lead=(clutter + peak) @ np.array([1, -1], np.float32),
        patchiness=(high - low)[:, 1],
        contrast=(peak - clutter).max(1),
    )


def doubts(windows: Bands, envelope: Envelope) -> list[tuple[str, bool]]:
    """For each window of finite values: the first reason not to trust its score, or ''; and
    whether it is HH and HV in dB at all, without which there is no score."""
    flat = windows.reshape(len(windows), -1)
    lowest, highest, traits = flat.min(1), flat.max(1), measure(windows)

    def outside(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
        return np.asarray((values < limits[0]) | (values > limits[1]))

    wrong = {
        "the values look like uncalibrated counts: calibrate to sigma0": traits.hv_clutter > 1,
        "the values look like linear power, not dB: say so if they are": (lowest > -1)
        & (highest > lowest),
        "part of the chip has no data": (lowest < _LOWEST_DB)
        | (highest > _HIGHEST_DB)
        | ((flat == 0).sum(1, np.int32) > _MOST_FILL * flat.shape[1]),
        "the second band is the brighter: are HH and HV swapped?": traits.hh_lead
        < envelope.least_hh_lead,
    }
    unusual = {
        "the background is not open water: sea ice, land or no data?": (
            outside(traits.hh_clutter, envelope.hh_clutter)
            | outside(traits.hv_clutter, envelope.hv_clutter)
            | (traits.patchiness > envelope.most_patchiness)
        ),
        "no target stands out": traits.contrast < envelope.least_contrast,
        "the speckle is unlike the training chips': filtered or resampled?": outside(
            traits.speckle, envelope.speckle
        ),
    }
    causes = [*wrong, *unusual, ""]
    failed = np.stack([*wrong.values(), *unusual.values(), np.ones(len(windows), bool)])
    return [(causes[first], first >= len(wrong)) for first in failed.argmax(0).tolist()]
