"""The settings file. Unknown keys are errors; relative paths start at the file's folder."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    IPvAnyAddress,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from edge_service.addresses import Address, split_address
from edge_service.alerts.journal import Retention
from edge_service.alerts.sightings import SightingRules
from edge_service.alerts.timing import Timing
from edge_service.camera.source import Source, parse_source
from edge_service.errors import InputError
from edge_service.limits import DEFAULT_ADDRESS
from edge_service.lookout.view import View


def _folder(info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""))


def _link(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme in ("udp", "tcp"):
        split_address(parts.netloc)
    elif parts.scheme != "serial" or not parts.path or not (parts.query or "0").isdecimal():
        raise ValueError("write udp://HOST:PORT, tcp://HOST:PORT or serial:///dev/NAME?BAUD")
    return url


LocalPath = Annotated[Path, AfterValidator(lambda path, info: _folder(info) / path.expanduser())]
Link = Annotated[str, AfterValidator(_link)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class CameraSettings(View):
    name: str = Field(pattern=r"^[^\x00-\x1f\x7f]{1,40}$")
    """What alerts call this camera."""
    source: SecretStr
    """A device index or path, an RTSP or HTTP URL, or a video file to play in real time."""
    fps: float = Field(5, ge=0.5, le=60)
    """Frames to score each second."""
    decode_threads: int = Field(1, ge=1, le=16)
    """Raise it if one core cannot decode the stream, and the camera is reported as lagging."""
    loop: bool = False
    """Play a video file again when it ends, instead of reporting that it has."""

    @field_validator("source", mode="before")
    @classmethod
    def _usable(cls, source: Any, info: ValidationInfo) -> str:
        try:
            return parse_source(str(source), _folder(info)).address
        except InputError as error:
            raise ValueError(str(error)) from None

    def parsed_source(self) -> Source:
        return parse_source(self.source.get_secret_value())


class ModelSettings(_Section):
    ice: LocalPath | None = None
    """An ice model from `export-onnx`, instead of the shipped one."""
    sar: LocalPath | None = None
    """The same for the SAR model."""
    provider: str = "cpu"
    """ONNX Runtime's execution provider: `cpu`, `openvino`, `cuda` or `tensorrt`."""


class AccessSettings(_Section):
    credentials: LocalPath | None = None
    """The server's folder from `bergwatch make-credentials`. Turns on TLS and tokens."""
    client_certificates: bool = False
    """Know clients by their certificates, which they must then present, instead of by token."""
    insecure: bool = False
    """Allow listening off loopback with no credentials. Anyone there can then acknowledge."""


class PageSettings(_Section):
    enabled: bool | None = None
    """Serve the bridge page and `/metrics`. By default, if there is a camera or an address."""
    listen: Address | None = None
    """By default port 8470 of `listen`'s host or, if that is taken, any free port."""


class NmeaOutput(_Section):
    to: Link
    """`udp://HOST:PORT`, `tcp://HOST:PORT` or `serial:///dev/NAME?BAUD`."""
    sentences: Literal["alf", "alr"] = "alf"
    """`alf` sends ALF, ALC and HBT; `alr` sends the legacy ALR."""
    iec_61162_450: bool = False
    """Frame each datagram with the `UdPbC` header and tag blocks."""
    interface: IPvAnyAddress | None = None
    """The address of the network interface to send multicast from."""


class NmeaInput(_Section):
    source: Link
    """`udp://HOST:PORT` to listen on, `tcp://HOST:PORT` to connect to, or a serial port."""
    interface: IPvAnyAddress | None = None
    """The address of the network interface on which to join a multicast group."""
    acknowledge_from: list[str] = []
    """Talkers, such as `CA`, whose ACN and ACK are obeyed. Empty obeys none."""
    acknowledge_hosts: list[IPvAnyAddress] = []
    """For UDP, the senders whose ACN and ACK are obeyed."""

    @model_validator(mode="after")
    def _senders_named(self) -> Self:
        if self.acknowledge_from and self.source.startswith("udp") and not self.acknowledge_hosts:
            raise ValueError("anyone can send UDP: name the senders in acknowledge_hosts")
        return self


class NmeaSettings(_Section):
    talker: str = Field("U1", pattern="^[A-Z][A-Z0-9]$")
    """Our talker id."""
    mnemonic: str = Field("XYZ", pattern="^[A-Z0-9]{3}$")
    """The maker's mnemonic in ALF. NMEA assigns these; `XYZ` is a placeholder."""
    inputs: list[NmeaInput] = []
    outputs: list[NmeaOutput] = []


class SignalKSettings(_Section):
    url: str | None = Field(None, pattern=r"^wss?://[^/@]+/?$")
    """A Signal K server to send notifications to, such as `ws://127.0.0.1:3000`."""
    token: SecretStr | None = None
    """A token with write access, if the server has security on."""


def _default_state_dir() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "bergwatch"


class Settings(_Section):
    format: Literal[1] = 1
    """The version of this file's format."""
    listen: Address = DEFAULT_ADDRESS
    """The gRPC address."""
    state_dir: LocalPath = Field(default_factory=_default_state_dir)
    """Holds the journal. By default `~/.local/state/bergwatch`."""
    cameras: list[CameraSettings] = []
    models: ModelSettings = ModelSettings()
    alerts: Timing = Timing()
    journal: Retention = Retention()
    access: AccessSettings = AccessSettings()
    page: PageSettings = PageSettings()
    nmea: NmeaSettings = NmeaSettings()
    signal_k: SignalKSettings = SignalKSettings()
    sightings: SightingRules = SightingRules()

    @field_validator("cameras")
    @classmethod
    def _named_apart(cls, cameras: list[CameraSettings]) -> list[CameraSettings]:
        if len({camera.name for camera in cameras}) < len(cameras):
            raise ValueError("two cameras have the same name")
        return cameras


def load_settings(path: Path | None, **overrides: Any) -> Settings:
    """The file's settings under the command line's. Its cameras are added to the file's."""
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    for key, value in overrides.items():
        present = fields.get(key)
        if isinstance(present, list) and value:
            fields[key] = present + value
        elif isinstance(present, dict) and value:
            fields[key] = present | value
        elif value:
            fields[key] = value
    try:
        return Settings.model_validate(fields, context={"folder": path.parent if path else ""})
    except ValidationError as error:
        raise InputError(f"{path or 'settings'}: {describe_problems(error)}") from None


def describe_problems(error: ValidationError) -> str:
    """Without the values, which may be passwords."""
    problems = []
    for problem in error.errors()[:5]:
        what = problem["msg"].removeprefix("Value error, ")
        what = "no such setting" if problem["type"] == "extra_forbidden" else what
        problems.append(f"{'.'.join(map(str, problem['loc']))}: {what}")
    return "; ".join(problems)
