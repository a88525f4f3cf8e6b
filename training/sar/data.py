"""Chips as arrays, in folds that keep a scene together."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from edge_service.errors import InputError
from edge_service.formats.chips import read_chips
from edge_service.models.chip import HH_HV, BadChip, Bands, Chip, central_window, require_shape

FOLDS = 5


@dataclass(frozen=True)
class Labelled:
    bands: Bands
    truth: np.ndarray
    folds: np.ndarray

    def __getitem__(self, which: np.ndarray) -> "Labelled":
        return Labelled(self.bands[which], self.truth[which], self.folds[which])

    def __len__(self) -> int:
        return len(self.truth)


def load_chips(paths: Sequence[Path], least_side: int) -> list[Chip]:
    chips = []
    for chip in read_chips(paths):
        try:
            if isinstance(chip, BadChip):
                raise InputError(chip.error)
            require_shape(chip.bands, least_side)
            if (
                not np.isfinite(chip.bands).all()
                or chip.bands.min() >= 0
                or chip.polarisations != HH_HV
            ):
                raise InputError("training needs HH then HV, in dB, with no NaN")
        except InputError as error:
            raise InputError(f"{chip.id}: {error}") from None
        chips.append(chip)
    return chips


def windows(chips: Sequence[Chip], side: int) -> Bands:
    return np.stack([central_window(chip.bands, side) for chip in chips])


def labelled(chips: Sequence[Chip], side: int, seed: int) -> Labelled:
    """In the file's own folds, if every chip has one.

    Otherwise stratified, with chips of one incidence angle together: they share a scene, and
    nearly always a class.
    """
    if unlabelled := [chip.id for chip in chips if chip.is_iceberg is None]:
        raise InputError(f"{unlabelled[0]} has no `is_iceberg`")
    truth = np.array([chip.is_iceberg for chip in chips], np.float32)
    if min(truth.sum(), (1 - truth).sum()) < 2 * FOLDS:
        raise InputError(f"training needs at least {2 * FOLDS} ships and as many icebergs")
    given = [chip.fold for chip in chips]
    if None not in given and len(set(given)) > 1:
        return Labelled(windows(chips, side), truth, np.array(given))
    scenes = [str(chip.incidence_angle_deg or f"#{i}") for i, chip in enumerate(chips)]
    if len(set(scenes)) < FOLDS:
        raise InputError(f"the chips have fewer than {FOLDS} incidence angles: give each a `fold`")
    folds = np.zeros(len(chips), int)
    splits = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed).split(
        truth, truth, scenes
    )
    for fold, (_, held_out) in enumerate(splits):
        folds[held_out] = fold
    return Labelled(windows(chips, side), truth, folds)
