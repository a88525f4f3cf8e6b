"""The files in a server's or a client's credentials folder."""

from pathlib import Path

from edge_service.errors import InputError

CA_FILE, CERTIFICATE_FILE, KEY_FILE = "ca.crt", "certificate.crt", "private.key"
CLIENTS_FILE, TOKEN_FILE = "clients.toml", "token"


def read_credential(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        raise InputError(f"{folder / name}: {error.strerror}") from None
