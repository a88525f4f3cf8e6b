"""Pictures that show a person what the lookout saw."""

import cv2
import numpy as np

from edge_service.lookout.look import Look, distinct
from edge_service.lookout.lookout import Lookout
from edge_service.lookout.sweep import tile_boxes
from edge_service.models.ice import CELL_PIXELS
from edge_service.models.labels import ANY_ICE, ICEBERG, LABELS
from edge_service.models.pixels import Box, Picture, resize_to_width

_AMBER, _CYAN, _WHITE, _RED = (0, 190, 255), (255, 220, 0), (255, 255, 255), (0, 0, 255)


def with_heat(picture: Picture, cells: np.ndarray, input_size: tuple[int, int]) -> Picture:
    """Tint by a map of 0 to 1. Its last row and column can overhang the model's input."""
    heat = cv2.resize(cells.astype(np.float32), None, fx=CELL_PIXELS, fy=CELL_PIXELS)
    heat = cv2.resize(heat[: input_size[1], : input_size[0]], picture.shape[1::-1])
    colours = cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=200), cv2.COLORMAP_INFERNO)
    return np.asarray(cv2.blendLinear(colours, picture, 0.6 * heat, 1 - 0.6 * heat))


def heatmap(picture: Picture, look: Look, input_size: tuple[int, int]) -> Picture:
    assert look.activation_maps is not None
    label = ICEBERG if ICEBERG in look.detected else ANY_ICE
    cells = 1 / (1 + np.exp(-look.activation_maps[LABELS.index(label)].clip(-30, 30)))
    shown = resize_to_width(picture, min(max(picture.shape[1], 480), 1920))
    shown = with_heat(shown, cells, input_size)
    for berg in distinct(look.bergs):
        _outline(shown, berg.region, _CYAN if berg.by_sweep else _AMBER)
    _write(shown, f"{label} {look.scores[label]:.2f}", (8, 24))
    return shown


def commissioning_view(picture: Picture, lookout: Lookout) -> Picture:
    """The mask in red, the horizon band in amber, swept tiles in cyan, and the bearing scale."""
    shown = resize_to_width(picture, 1280).copy()
    hidden = lookout.mask.covered(shown.shape) == 1
    shown[hidden] = shown[hidden] // 2 + np.array(_RED, np.uint8) // 2
    top, bottom = lookout.view.horizon_band
    _outline(shown, (0, top, 1, bottom), _AMBER)
    _write(shown, "horizon band", (8, round(bottom * shown.shape[0]) - 8))
    if lookout.can_sweep(picture):
        horizon = lookout.horizon(lookout.shrink(picture))
        for box in tile_boxes(picture.shape, horizon, lookout.model.card.input_size):
            _outline(shown, box, _CYAN)
    for x, bearing in lookout.view.bearing_scale():
        column = round(x * shown.shape[1])
        cv2.line(shown, (column, 0), (column, 16), _WHITE, 2)
        _write(shown, f"{bearing:+d}" if bearing else "0", (column - 16, 38))
    return shown


def _outline(picture: Picture, box: Box, colour: tuple[int, int, int]) -> None:
    left, top, right, bottom = (np.array(box) * (picture.shape[1::-1] * 2)).astype(int).tolist()
    cv2.rectangle(picture, (left, top), (right, bottom), colour, 2)


def _write(picture: Picture, text: str, at: tuple[int, int]) -> None:
    for shift, colour in ((1, (0, 0, 0)), (0, _WHITE)):
        place = (at[0] + shift, at[1] + shift)
        cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv2.LINE_AA)
