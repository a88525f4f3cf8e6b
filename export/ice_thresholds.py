"""The validation pictures, and the thresholds that a graph earns on them."""

from collections.abc import Sequence

import numpy as np

from edge_service.lookout.lookout import Lookout
from edge_service.models.card import LabelCard
from edge_service.models.ice import IceModel
from edge_service.models.labels import LABELS
from edge_service.models.pixels import INPUT_SIZE, resize
from export.graph import require_auc_kept
from training.ice import composites
from training.ice.conditions import as_taken, further_off, graded, thumbnail, under
from training.ice.data import BERG, ICE, Floats, Photo, assessed_labels, targets
from training.ice.distortions import TRAINED_FOR
from training.metrics import Rate, auc, threshold_for_recall
from training.run import progress

_CONDITIONS = (as_taken, thumbnail, further_off, *(graded(name, 2) for name in TRAINED_FOR))
_SWEEP_FALSE_ALARMS = 0.05  # of ice-free frames, all tiles together
_LEAST_SWEEP_THRESHOLD = 0.3  # a few easy photos must not talk it down to nothing
_MOST_SWEEP_FRAMES = 300


class Validation:
    """Held-out photos as taken, as thumbnails, from further off and distorted."""

    def __init__(self, photos: Sequence[Photo], seed: int) -> None:
        self._photos, self._rng = photos, np.random.default_rng(seed)
        self._materials = composites.gather_materials(photos)
        self._truth = np.tile(targets(photos), (len(_CONDITIONS), 1))

    def scores(self, model: IceModel) -> Floats:
        return np.concatenate(
            [
                model.run(resize(picture, INPUT_SIZE)[None])[0]
                for condition in progress(_CONDITIONS, "validating")
                for picture in under(condition, self._photos)
            ]
        )

    def compare_aucs(self, before: Floats, after: Floats, assessed: list[str]) -> dict[str, float]:
        """Refuses a fall. Sea-ice classes are pooled: each alone has too few photos to show one."""
        metrics, kinds = {}, []
        for i, name in enumerate(LABELS):
            yes, no = self._truth[:, i] == 1, self._truth[:, i] == 0
            if name in assessed and yes.any() and no.any():
                pair = auc(before[yes, i], before[no, i]), auc(after[yes, i], after[no, i])
                metrics[f"{name}_fp32_auc"], metrics[f"{name}_auc"] = pair
                if i in (BERG, ICE):
                    require_auc_kept(name, *pair)
                else:
                    kinds.append(pair)
        if kinds:
            require_auc_kept("the sea-ice classes", *np.mean(kinds, 0))
        return metrics

    def sweep_threshold(self, lookout: Lookout) -> float:
        """Set by false alarms on ice-free 1080p frames, as they are and with controls."""
        materials, rng, highest = self._materials, self._rng, []
        ice_free = [photo for photo in self._photos if photo.ice_free][:_MOST_SWEEP_FRAMES]
        for photo in progress(ice_free, "calibrating the sweep"):
            frames = [resize(photo.picture, (1920, 1080))]
            if materials.complete:
                control = materials.controls[rng.integers(len(materials.controls))]
                width = int(rng.integers(32, 128))
                only_sea = rng.random() < 0.5
                frames.append(
                    composites.composite_frame(materials, control, width, rng, only_sea=only_sea)[0]
                )
            highest += [lookout.look(frame).sweep_score for frame in frames]
        threshold = np.quantile(highest, 1 - _SWEEP_FALSE_ALARMS)
        return float(np.clip(threshold, _LEAST_SWEEP_THRESHOLD, 0.9999))

    def label_cards(
        self,
        scores: Floats,
        recalls: tuple[float, float],
        photos: Sequence[Photo],
    ) -> list[LabelCard]:
        """`recalls` are the targets for iceberg and the other labels; `photos`, all of `train`."""
        assessed, counts, cards = assessed_labels(photos), (targets(photos) == 1).sum(0), []
        for i, name in enumerate(LABELS):
            positives = scores[self._truth[:, i] == 1, i]
            threshold = threshold_for_recall(positives, recalls[i != BERG])
            card = LabelCard(
                name=name,
                assessed=name in assessed,
                threshold=threshold,
                target_recall=recalls[i != BERG],
                validation_recall=Rate.of(positives >= threshold).value if len(positives) else None,
                training_positives=int(counts[i]),
            )
            cards.append(card)
        return cards
