"""The card inside every model file: what the model is, and how to read its scores."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from edge_service.models.labels import LABELS

CARD_FORMAT = 1
CARD_KEY = "bergwatch.card"
CHECKSUM_KEY = "bergwatch.sha256"

Probability = Annotated[float, Field(gt=0, lt=1)]
Precision = Literal["int8", "fp32"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Card(_Part):
    format: int = CARD_FORMAT
    precision: Precision
    recipe: str
    training_data: str
    metrics: dict[str, float]
    """Measured on validation data, through this file."""
    expected_logits: list[float]
    """For the synthetic input of `self_check`."""


class LabelCard(_Part):
    name: str
    assessed: bool
    threshold: Probability
    target_recall: float
    validation_recall: float | None
    training_positives: int


class IceCard(Card):
    kind: Literal["ice"] = "ice"
    input_size: tuple[Annotated[int, Field(ge=32, le=2048)], Annotated[int, Field(ge=32, le=2048)]]
    labels: list[LabelCard]
    sweep_threshold: Probability | None
    """None when the model was not trained to find small icebergs."""

    @model_validator(mode="after")
    def _has_our_labels(self) -> Self:
        if tuple(label.name for label in self.labels) != LABELS:
            raise ValueError("the labels are not bergwatch's ten")
        return self

    @property
    def thresholds(self) -> dict[str, float]:
        """For the assessed labels."""
        return {label.name: label.threshold for label in self.labels if label.assessed}

    @property
    def not_assessed(self) -> list[str]:
        return [label.name for label in self.labels if not label.assessed]


class Envelope(_Part):
    """The range of the training chips, in dB. `screening` says what each figure measures."""

    hh_clutter: tuple[float, float]
    hv_clutter: tuple[float, float]
    speckle: tuple[float, float]
    least_hh_lead: float
    most_patchiness: float
    least_contrast: float


class SarCard(Card):
    kind: Literal["sar"] = "sar"
    window: int = Field(ge=10, le=512, multiple_of=5)
    pixel_spacing_m: float = Field(gt=0)
    pixel_spacing_basis: str
    ship_below: Probability
    iceberg_from: Probability
    target_recall: float
    envelope: Envelope
