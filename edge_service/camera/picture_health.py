"""What is wrong with a picture, judged from its pixels alone."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_service.models.pixels import Picture

_OVERLAY_MARGIN = 0.14  # at the top and bottom, where a camera's own clock stays bright and sharp
_DARK, _DUSK = 22, 70  # grey level of the brightest hundredth
_BURNT, _BURNT_SHARE = 248, 0.8
_LEAST_DETAIL = 2.5
_RECOVERY = 1.3  # a blind camera must do this much better, or nightfall would flap
_FOG_SPREAD = 42
_SAMPLES, _BLOCK = (54, 96), 6
_REMEMBERED = 24
_ALIVE_BLOCKS = 0.15  # a clock overlay changes fewer of them than this


@dataclass(frozen=True)
class Sight:
    blind: str
    """dark, glare, covered, or '' if the sea can be seen."""
    reduced: str
    """fog, dusk or ''."""
    repeated: bool


class PictureHealth:
    def __init__(self) -> None:
        self._earlier = np.zeros((_REMEMBERED, *_SAMPLES), np.uint8)
        self._count = 0
        self._was_blind = False

    def judge(self, picture: Picture, small: Picture, hidden: np.ndarray) -> Sight:
        """`small` is the picture at the model's size, and `hidden` is 1 where that is masked."""
        rows = round(_OVERLAY_MARGIN * len(small))
        grey, hidden = cv2.cvtColor(small[rows:-rows], cv2.COLOR_BGR2GRAY), hidden[rows:-rows]
        visible = 1 - hidden
        shares = cv2.calcHist([grey], [0], visible, [256], [0, 256]).ravel().cumsum()
        shares /= max(shares[-1], 1)
        darkest, brightest = np.searchsorted(shares, (0.01, 0.99))
        blind = reduced = ""
        margin = _RECOVERY if self._was_blind else 1
        if brightest < _DARK * margin:
            blind = "dark"
        elif 1 - shares[_BURNT] > _BURNT_SHARE / margin:
            blind = "glare"
        elif detail(grey, hidden) < _LEAST_DETAIL * margin:
            blind = "covered"
        elif brightest < _DUSK:
            reduced = "dusk"
        elif brightest - darkest < _FOG_SPREAD:
            reduced = "fog"
        self._was_blind = bool(blind)
        return Sight(blind, reduced, self._is_repeat(picture))

    def _is_repeat(self, picture: Picture) -> bool:
        """Single pixels, not averages: a live sensor's noise shows even in a flat calm.

        A frozen picture that is encoded afresh shimmers with each key frame, but comes back to
        the same values, so it is compared with several earlier ones.
        """
        sample = cv2.resize(picture, _SAMPLES[::-1], interpolation=cv2.INTER_NEAREST)[..., 1]
        differs = (self._earlier != sample).view(np.uint8).reshape(-1, _SAMPLES[1]) * np.uint8(255)
        blocks = cv2.resize(
            differs, None, fx=1 / _BLOCK, fy=1 / _BLOCK, interpolation=cv2.INTER_AREA
        )
        alive = (blocks.reshape(_REMEMBERED, -1) > 25).mean(1)
        self._earlier[self._count % _REMEMBERED] = sample
        self._count += 1
        return bool(alive.min() < _ALIVE_BLOCKS)


def detail(grey: np.ndarray, hidden: np.ndarray) -> float:
    """The sharpest row or column of a picture, in grey levels. A horizon alone is enough.

    Averaging along short runs takes out sensor noise, and the second difference takes out the
    smooth shading of a cover or of ice on the glass.
    """
    sharpest = 0.0
    for levels, mask in ((grey, hidden), (cv2.transpose(grey), cv2.transpose(hidden))):
        size = (levels.shape[1] // 16, levels.shape[0] // 2)
        runs = cv2.resize(levels.astype(np.float32), size, interpolation=cv2.INTER_AREA)
        bends = np.abs(cv2.Sobel(runs, cv2.CV_32F, 0, 2, ksize=1))
        near_mask = cv2.dilate(cv2.resize(mask, size), np.ones((5, 3), np.uint8))
        bends[near_mask == 1] = 0
        inner = bends[2:-2].ravel()
        rank = len(inner) * 99 // 100
        sharpest = max(sharpest, float(np.partition(inner, rank)[rank]))
    return sharpest
