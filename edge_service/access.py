"""Who may do what. One rule serves gRPC and the bridge page."""

import hashlib
import tomllib
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from edge_service.addresses import is_loopback, split_address
from edge_service.config import AccessSettings, describe_problems
from edge_service.credential_files import CLIENTS_FILE, read_credential
from edge_service.errors import BergwatchError, InputError

Role = Literal["officer", "read-only"]


class UnknownCallerError(BergwatchError):
    """No credential, or one that is not listed."""


class ReadOnlyError(BergwatchError):
    """A read-only credential tried to change something."""


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role

    def actor(self, officer: str = "") -> str:
        """The name for the journal. Refuses a caller who may change nothing."""
        if self.role != "officer":
            raise ReadOnlyError(f"the credential {self.name!r} is read-only")
        typed = "".join(filter(str.isprintable, officer))[:60].strip()
        return f"{typed} ({self.name})" if typed else self.name


class _Client(BaseModel):
    model_config = ConfigDict(extra="forbid")
    role: Role
    token_sha256: str


class _Clients(BaseModel):
    model_config = ConfigDict(extra="forbid")
    format: Literal[1]
    clients: dict[str, _Client] = {}


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Access:
    def __init__(self, settings: AccessSettings) -> None:
        self.settings = settings
        self._by_name: dict[str, Caller] = {}
        self._by_digest: dict[str, Caller] = {}
        if settings.client_certificates and not settings.credentials:
            raise InputError("access.client_certificates needs access.credentials")
        self.reload()

    def reload(self) -> None:
        if (folder := self.settings.credentials) is None:
            return
        try:
            listed = _Clients(**tomllib.loads(read_credential(folder, CLIENTS_FILE).decode()))
        except ValidationError as error:
            raise InputError(f"{folder / CLIENTS_FILE}: {describe_problems(error)}") from None
        except ValueError as error:
            raise InputError(f"{folder / CLIENTS_FILE}: {error}") from None
        self._by_name = {name: Caller(name, client.role) for name, client in listed.clients.items()}
        self._by_digest = {
            c.token_sha256: self._by_name[name] for name, c in listed.clients.items()
        }

    def require_safe(self, address: str) -> None:
        exposed = not is_loopback(split_address(address)[0])
        if exposed and not (self.settings.credentials or self.settings.insecure):
            raise InputError(
                f"{address} is reachable from other machines: run `bergwatch make-credentials` "
                "and pass --credentials, or accept the risk with --insecure"
            )

    def identify(self, token: str, certificate_name: str, peer: str) -> Caller:
        """`certificate_name` is the common name of a client certificate that TLS has verified."""
        if self.settings.credentials is None:
            return Caller(peer, "officer")
        if self.settings.client_certificates:
            caller = self._by_name.get(certificate_name)
        else:
            caller = self._by_digest.get(token_digest(token))
        if caller is None:
            raise UnknownCallerError("the credential is missing, or is not one of this server's")
        return caller
