"""The SAR model: chips to calibrated probabilities and decisions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from edge_service.errors import InputError
from edge_service.models.card import SarCard
from edge_service.models.chip import BadChip, Bands, Chip, Decision, Verdict
from edge_service.models.screening import UnscorableError, doubts, window_in_db
from edge_service.models.session import Model, logit, synthetic_levels

_CHIPS_A_RUN = 16  # more would fall out of the CPU's cache


class SarModel(Model[SarCard]):
    kind = "sar"
    card_type = SarCard

    def run(self, windows: Bands) -> NDArray[np.float32]:
        """p_iceberg for (N, 2, window, window) in dB, unscreened."""
        runs = [windows[i : i + _CHIPS_A_RUN] for i in range(0, len(windows), _CHIPS_A_RUN)]
        return np.concatenate([self._session.run(None, {"bands": run})[0] for run in runs])

    def self_check(self) -> list[float]:
        levels = synthetic_levels((4, 2, self.card.window, self.card.window))
        return [float(value) for value in logit(self.run((25 * levels**3 - 30).astype(np.float32)))]

    def classify(self, chips: Sequence[Chip | BadChip]) -> list[Verdict | BadChip]:
        """One answer for each chip, in order. A bad chip fails alone."""
        answers: dict[int, Verdict | BadChip] = {}
        usable: list[tuple[int, Chip]] = []
        windows = np.empty((len(chips), 2, self.card.window, self.card.window), np.float32)
        for index, chip in enumerate(chips):
            if isinstance(chip, BadChip):
                answers[index] = chip
                continue
            try:
                windows[len(usable)] = window_in_db(chip, self.card)
                usable.append((index, chip))
            except InputError as error:
                answers[index] = BadChip(chip.id, str(error))
            except UnscorableError as cause:
                answers[index] = self._verdict(chip, None, str(cause))
        if usable:
            scored = self._score([chip for _, chip in usable], windows[: len(usable)])
            answers.update(zip((index for index, _ in usable), scored, strict=True))
        return [answers[index] for index in range(len(chips))]

    def _score(self, chips: list[Chip], windows: Bands) -> list[Verdict | BadChip]:
        finite = np.asarray(np.isfinite(windows).all((1, 2, 3)))
        windows[~finite] = 0
        with np.errstate(over="ignore", invalid="ignore"):  # no-data fills such as -3.4e38
            causes = doubts(windows, self.card.envelope)
        return [
            self._verdict(chip, p if scorable else None, cause)
            if is_finite
            else BadChip(chip.id, "the chip has NaN, infinite or no-data values")
            for chip, is_finite, (cause, scorable), p in zip(
                chips, finite, causes, self.run(windows).tolist(), strict=True
            )
        ]

    def _verdict(self, chip: Chip, p: float | None, cause: str) -> Verdict:
        decision: Decision = "review"
        if p is not None and cause:  # an unusual chip earns no confidence either way
            p = min(max(p, self.card.ship_below), self.card.iceberg_from)
        elif p is not None and p >= self.card.iceberg_from:
            decision = "iceberg"
        elif p is not None and p < self.card.ship_below:
            if chip.polarisations:
                decision = "ship"
            else:
                cause = "the file does not say that its bands are HH/HV: say so if they are"
        return Verdict.about(chip, p, decision, cause)
