"""Labelled photos in memory, and the split into fitting and validation photos."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_service.errors import InputError
from edge_service.formats.labels import LabelledPhoto, read_labels
from edge_service.formats.photos import decode_photo, read_photo_bytes
from edge_service.models.labels import ANY_ICE, ICEBERG, LABELS
from edge_service.models.pixels import Picture, resize_to_width

Floats = NDArray[np.float32]
BERG, ICE = LABELS.index(ICEBERG), LABELS.index(ANY_ICE)

MIN_POSITIVES, MIN_GROUPS = 30, 10
_THUMBNAIL_WIDTH = 200
_TRAINING_WIDTH = 768  # the smallest training crop of this still fills the model's input


@dataclass(frozen=True, eq=False)
class Photo:
    record: LabelledPhoto
    picture: Picture

    @property
    def target(self) -> Floats:
        """1, 0 or NaN (unknown) for each label."""
        return np.array([self.record.labels.get(name, np.nan) for name in LABELS], np.float32)

    @property
    def has_berg(self) -> bool:
        return self.record.labels.get(ICEBERG, False)

    @property
    def ice_free(self) -> bool:
        return self.record.labels.get(ANY_ICE) is False

    @property
    def full_size(self) -> bool:
        return bool(self.picture.shape[1] > _THUMBNAIL_WIDTH)


def load_photos(data: Sequence[Path], split: str, max_width: int = _TRAINING_WIDTH) -> list[Photo]:
    """The photos of `split`: train, test or all."""
    records = [record for source in data for record in read_labels(source)]
    tested = {record.group for record in records if record.split == "test"}
    if leaked := tested & {record.group for record in records if record.split == "train"}:
        raise InputError(f"group {min(leaked)!r} is in both train and test: keep it in one")
    photos = []
    for record in (record for record in records if split in (record.split, "all")):
        try:
            picture = decode_photo(read_photo_bytes(record.path), needed_width=max_width)
        except InputError as error:
            raise InputError(f"{record.path}: {error}") from None
        photos.append(Photo(record, resize_to_width(picture, min(max_width, picture.shape[1]))))
    if not photos:
        raise InputError(f"the labels list no `{split}` photos")
    return photos


def split_validation(
    photos: Sequence[Photo], share: float, seed: int
) -> tuple[list[Photo], list[Photo]]:
    """Hold out whole groups: about `share` of the groups of each kind of photo.

    A group that would by itself fill much of the validation set stays in training.
    """
    groups: dict[str, list[Photo]] = defaultdict(list)
    for photo in photos:
        groups[photo.record.group].append(photo)
    largest = max(share * len(photos) / 8, 2 * float(np.median([len(g) for g in groups.values()])))
    counts = np.nansum(targets(photos), axis=0)
    kinds: dict[tuple[int, bool], list[str]] = defaultdict(list)
    for name, members in sorted(groups.items()):
        present = np.flatnonzero(np.nansum(targets(members), axis=0))
        if len(members) <= largest:
            rarest = int(present[counts[present].argmin()]) if len(present) else -1
            kinds[rarest, members[0].full_size].append(name)
    rng = np.random.default_rng(seed)
    held_out: set[str] = set()
    for _, names in sorted(kinds.items()):
        count = max(round(share * len(names)), len(names) >= 3)
        held_out.update(rng.choice(names, int(count), replace=False))
    validation = [photo for photo in photos if photo.record.group in held_out]
    return [photo for photo in photos if photo.record.group not in held_out], validation


def targets(photos: Sequence[Photo]) -> Floats:
    return np.stack([photo.target for photo in photos])


def assessed_labels(photos: Sequence[Photo]) -> list[str]:
    """Labels with enough examples, from enough scenes, for their scores to mean something."""
    positives = {
        label: Counter(p.record.group for p in photos if p.record.labels.get(label))
        for label in LABELS
    }
    return [
        label
        for label, groups in positives.items()
        if groups.total() >= MIN_POSITIVES and len(groups) >= MIN_GROUPS
    ]


def export_obstacle(photos: Sequence[Photo], validation: Sequence[Photo]) -> str:
    """Why no thresholds could be chosen for a model of these photos; '' if they can."""
    if ANY_ICE not in assessed_labels(photos):
        return f"ice needs at least {MIN_POSITIVES} photos from {MIN_GROUPS} groups"
    if {photo.record.labels.get(ANY_ICE) for photo in validation} - {None} != {True, False}:
        return "validation needs at least 3 groups with ice and 3 with `any_ice` at 0"
    return ""
