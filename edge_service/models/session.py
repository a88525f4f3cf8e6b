"""Opens a model file with ONNX Runtime, and trusts it only once it has checked out on this CPU."""

import hashlib
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from pydantic import ValidationError
from pydantic_core import from_json

from edge_service.errors import ModelError
from edge_service.models.card import CARD_FORMAT, CARD_KEY, CHECKSUM_KEY, Card
from edge_service.models.providers import open_session

MAX_MODEL_BYTES = 1_000_000_000
BLANK_CHECKSUM = "0" * 64
_CHECKSUM_TAG = CHECKSUM_KEY.encode() + b"\x12\x40"  # protobuf for "and its 64-byte value"
_LOGIT_TOLERANCE = 1.0  # sound int8 kernels have been seen to differ by 0.65

CardT = TypeVar("CardT", bound=Card)


def seal(data: bytes) -> bytes:
    """Fill in the file's checksum: the SHA-256 of all its bytes, with that field blank."""
    start, end, digest = _checksum(data)
    return data[:start] + digest.encode() + data[end:]


def _checksum(data: bytes) -> tuple[int, int, str]:
    found = data.rfind(_CHECKSUM_TAG)  # from the end, where the metadata is
    start = found + len(_CHECKSUM_TAG)
    end = start + len(BLANK_CHECKSUM)
    if found < 0 or end > len(data):
        raise ModelError("it is cut short, or was not written by export-onnx")
    digest = hashlib.sha256(memoryview(data)[:start])
    digest.update(BLANK_CHECKSUM.encode() + data[end:])
    return start, end, digest.hexdigest()


def _verified_checksum(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise ModelError(f"it is larger than {MAX_MODEL_BYTES // 10**9} GB")
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(str(error.strerror).lower()) from None
    start, end, digest = _checksum(data)
    if data[start:end] != digest.encode():
        raise ModelError("it is damaged: its checksum does not match")
    return digest


def synthetic_levels(shape: tuple[int, ...]) -> np.ndarray:
    """Values from 0 to 1, in waves and noise. RandomState's stream is frozen across releases."""
    random = np.random.RandomState(0)
    phase = sum(axis * random.uniform(0.02, 0.3) for axis in np.indices(shape))
    return np.asarray(0.35 * (1 + np.sin(phase)) + 0.3 * random.random_sample(shape))


def logit(probability: Any) -> np.ndarray:
    clipped = np.clip(np.asarray(probability, np.float64), 1e-6, 1 - 1e-6)
    return np.asarray(np.log(clipped / (1 - clipped)))


class Model(ABC, Generic[CardT]):
    kind: ClassVar[str]
    card_type: type[CardT]

    def __init__(self, session: Any, card: CardT, id: str = "", path: Path = Path()) -> None:
        self._session, self.card, self.id, self.path = session, card, id, path

    @abstractmethod
    def self_check(self) -> list[float]:
        """Logits for a fixed synthetic input."""


ModelT = TypeVar("ModelT", bound=Model[Any])


def load_model(
    kind: type[ModelT], path: Path | None = None, provider: str = "cpu", threads: int = 1
) -> ModelT:
    """Load the model at `path`, or the one that ships with bergwatch."""
    path = path or Path(__file__).with_name(f"{kind.kind}.onnx")
    try:
        checksum = _verified_checksum(path)
        session = open_session(path, provider, threads)
        text = session.get_modelmeta().custom_metadata_map[CARD_KEY]
        model = kind(session, parse_card(kind, text), f"{kind.kind}-{checksum[:12]}", path)
        if not np.allclose(model.self_check(), model.card.expected_logits, 0, _LOGIT_TOLERANCE):
            raise ModelError("it computes wrong results on this CPU; export it with --fp32")
    except ModelError as error:
        raise ModelError(f"cannot use the model {path}: {error}") from None
    except Exception as error:  # ONNX Runtime's errors share no other base class
        raise ModelError(f"cannot use the model {path}: {str(error).splitlines()[0]}") from None
    return model


def parse_card(kind: type[Model[CardT]], text: str) -> CardT:
    try:
        fields = dict(from_json(text))
        if fields.get("format") != CARD_FORMAT:
            raise ModelError(f"its card has format {fields.get('format')}: upgrade bergwatch")
        if fields.get("kind") != kind.kind:
            raise ModelError(f"it is a model of kind {fields.get('kind')}, not {kind.kind}")
        return kind.card_type.model_validate(fields)
    except (ValidationError, ValueError, TypeError):
        raise ModelError("its card cannot be read") from None
