"""A client's channel to one daemon or several, with gRPC's own balancing and retries."""

import json
import socket
from collections.abc import Sequence
from pathlib import Path

import grpc

from edge_service.addresses import split_address
from edge_service.credential_files import (
    CA_FILE,
    CERTIFICATE_FILE,
    KEY_FILE,
    TOKEN_FILE,
    read_credential,
)
from edge_service.errors import InputError
from edge_service.limits import LINK_OPTIONS, MAX_MESSAGE_BYTES

_SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [
        {
            "name": [{"service": "bergwatch.v1.ClassifyService"}],
            "retryPolicy": {
                "maxAttempts": 5,
                "initialBackoff": "0.1s",
                "maxBackoff": "2s",
                "backoffMultiplier": 2,
                "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
            },
        }
    ],
}
_OPTIONS = (
    *LINK_OPTIONS,
    ("grpc.service_config", json.dumps(_SERVICE_CONFIG)),
    ("grpc.per_rpc_retry_buffer_size", MAX_MESSAGE_BYTES),  # by default 256 KB: too small to retry
    ("grpc.use_local_subchannel_pool", 1),  # a new channel must not inherit a dead connection
    ("grpc.max_reconnect_backoff_ms", 5_000),
)


def open_channel(addresses: Sequence[str], credentials: Path | None) -> grpc.Channel:
    try:
        places = [split_address(address) for address in addresses]
    except ValueError as error:
        raise InputError(f"the server's address: {error}") from None
    target, options = f"dns:///{addresses[0]}", list[tuple[str, object]](_OPTIONS)
    if len(places) > 1:
        try:
            target = "ipv4:" + ",".join(f"{socket.gethostbyname(h)}:{port}" for h, port in places)
        except OSError as error:
            raise InputError(f"several servers must each have an IPv4 address: {error}") from None
        options.append(("grpc.default_authority", places[0][0]))  # the name that TLS checks
    if credentials is None:
        return grpc.insecure_channel(target, options)
    files = (read_credential(credentials, name) for name in (CA_FILE, KEY_FILE, CERTIFICATE_FILE))
    token = read_credential(credentials, TOKEN_FILE).decode().strip()
    secure = grpc.composite_channel_credentials(
        grpc.ssl_channel_credentials(*files), grpc.access_token_call_credentials(token)
    )
    return grpc.secure_channel(target, secure, options)
