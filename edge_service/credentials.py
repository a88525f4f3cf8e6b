"""Makes a ship's own certificate authority, certificates and tokens, offline."""

import ipaddress
import os
import re
import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from edge_service.access import Role, token_digest
from edge_service.credential_files import (
    CA_FILE,
    CERTIFICATE_FILE,
    CLIENTS_FILE,
    KEY_FILE,
    TOKEN_FILE,
)
from edge_service.errors import InputError

_AUTHORITY = "bergwatch authority"
_VALID_FOR = timedelta(days=3650)
_VALID_FROM = datetime(2000, 1, 1, tzinfo=UTC)  # a ship's clock can be years behind


def make_credentials(folder: Path, hosts: Sequence[str], clients: Mapping[str, Role]) -> None:
    """Writes `server/` and `clients/NAME/`. The authority's key is not kept, so it cannot leak."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty: credentials are never overwritten")
    if bad := [name for name in clients if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name)]:
        raise InputError(f"the name {bad[0]!r} must be letters, digits, - and _ only")
    names = x509.SubjectAlternativeName(
        map(_host, dict.fromkeys([*hosts, "localhost", "127.0.0.1"]))
    )
    ca_key = ec.generate_private_key(ec.SECP256R1())
    signs = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    authority = _certificate(_AUTHORITY, ca_key, ca_key, [x509.BasicConstraints(True, 0), signs])

    def issue(place: Path, name: str, extensions: list[x509.ExtensionType]) -> None:
        key = ec.generate_private_key(ec.SECP256R1())
        pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        _write(place / CA_FILE, authority)
        _write(place / CERTIFICATE_FILE, _certificate(name, key, ca_key, extensions))
        _write(place / KEY_FILE, key.private_bytes(pem, form, serialization.NoEncryption()))

    serves = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
    issue(folder / "server", "bergwatch", [names, serves])
    listing = "# Delete a client's table and send SIGHUP to revoke it.\nformat = 1\n"
    for name, role in clients.items():
        token = secrets.token_urlsafe(24)
        issue(
            folder / "clients" / name,
            name,
            [x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])],
        )
        _write(folder / "clients" / name / TOKEN_FILE, f"{token}\n".encode())
        listing += f'\n[clients.{name}]\nrole = "{role}"\ntoken_sha256 = "{token_digest(token)}"\n'
    _write(folder / "server" / CLIENTS_FILE, listing.encode())


def _host(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        if not re.fullmatch(r"[A-Za-z0-9*._-]+", host):
            raise InputError(f"{host!r} is not a host name or an address") from None
        return x509.DNSName(host)


def _certificate(
    name: str,
    key: ec.EllipticCurvePrivateKey,
    ca_key: ec.EllipticCurvePrivateKey,
    extensions: list[x509.ExtensionType],
) -> bytes:
    builder = x509.CertificateBuilder(
        issuer_name=x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, _AUTHORITY)]),
        subject_name=x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)]),
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=_VALID_FROM,
        not_valid_after=datetime.now(UTC) + _VALID_FOR,
    )
    identifiers = [
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()),
    ]
    for extension in (*extensions, *identifiers):
        builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
    return builder.sign(ca_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
