"""What one picture showed."""

from dataclasses import dataclass, field

import numpy as np

from edge_service.models.pixels import Box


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
