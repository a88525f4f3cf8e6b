"""What one picture showed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from edge_service.models.pixels import Box

_SMALL = 0.25


@dataclass(frozen=True)
class Berg:
    """Positions and widths are fractions of the frame."""

    score: float
    region: Box
    x: float
    width: float
    firm: bool = True
    """Over the threshold. A fainter one keeps an alert standing but never raises one."""
    by_sweep: bool = False
    at_edge: bool = False
    """Against the mask or the frame's side or bottom, where it can slip out of view."""


def best_sight(bergs: Sequence[Berg]) -> Berg:
    """Of several sights of one iceberg. The sweep places a small one best; the frame, a large."""
    near = [berg for berg in bergs if not berg.by_sweep]
    far = [berg for berg in bergs if berg.by_sweep and berg.firm]
    small = len(far) == 1 and all(berg.width < _SMALL for berg in near)
    return max(far if small else near or bergs, key=lambda berg: berg.score)


def distinct(bergs: Sequence[Berg]) -> list[Berg]:
    """One firm sight for each iceberg, from left to right."""
    groups: list[list[Berg]] = []
    for berg in sorted((berg for berg in bergs if berg.firm), key=lambda berg: berg.region[0]):
        if not groups or berg.region[0] > max(other.region[2] for other in groups[-1]):
            groups.append([])
        groups[-1].append(berg)
    return [best_sight(group) for group in groups]


@dataclass(frozen=True)
class Look:
    scores: dict[str, float]
    """Assessed labels only."""
    detected: tuple[str, ...] = ()
    lingering: tuple[str, ...] = ()
    """Labels near their threshold or over it."""
    bergs: tuple[Berg, ...] = ()
    swept: bool = False
    sweep_score: float = 0.0
    activation_maps: np.ndarray | None = field(default=None, compare=False)
