import shutil
import signal
import ssl
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import grpc
import pytest

from benchmarks.rig.daemon import Daemon, Listener
from benchmarks.rig.processes import wait_for
from edge_service.access import Access
from edge_service.client import Client, ServerError
from edge_service.config import AccessSettings
from edge_service.errors import InputError
from tests.support import assert_fails_in_one_line, bergwatch


@pytest.fixture
def keys(tmp_path):
    assert bergwatch("make-credentials", tmp_path / "keys", "--host", "127.0.0.1").returncode == 0
    return tmp_path / "keys"


def code_of(address, credentials, call=Client.status):
    with Client(address, credentials) as client:
        try:
            call(client)
        except ServerError as error:
            return error.code.name
    return "OK"


def test_off_loopback_needs_credentials_or_an_explicit_choice(keys):
    for address in ("0.0.0.0:1", "[::]:1", "ship.example:1"):
        with pytest.raises(InputError, match="--insecure"):
            Access(AccessSettings()).require_safe(address)
        Access(AccessSettings(insecure=True)).require_safe(address)
        Access(AccessSettings(credentials=keys / "server")).require_safe(address)
    assert (keys / "server/private.key").stat().st_mode & 0o077 == 0
    assert_fails_in_one_line(
        bergwatch("make-credentials", keys, "--host", "a"), "never overwritten"
    )


@pytest.mark.parametrize("certificates", ["false", "true"])
def test_only_an_officer_may_answer_and_a_client_can_be_revoked(tmp_path, keys, certificates):
    bridge, viewer = keys / "clients/bridge", keys / "clients/viewer"
    settings = f"access.client_certificates = {certificates}"
    with (
        Daemon(tmp_path, "--credentials", keys / "server", settings=settings) as daemon,
        Listener(daemon.address, credentials=bridge) as seen,
    ):
        assert code_of(daemon.address, None) == "UNAVAILABLE"
        assert code_of(daemon.address, viewer) == "OK"
        for change in (
            lambda c: c.acknowledge("all"),
            lambda c: c.silence("all"),
            Client.raise_test_alert,
            Client.mark_missed_ice,
            lambda c: c.import_sightings([]),
        ):
            assert code_of(daemon.address, viewer, change) == "PERMISSION_DENIED"
        seen.client.raise_test_alert()
        seen.wait_for(kind="test")
        assert seen.client.acknowledge("all")[0].actor == "bridge"

        listing = keys / "server/clients.toml"
        listing.write_text(listing.read_text().partition("[clients.viewer]")[0])
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: code_of(daemon.address, viewer) == "UNAUTHENTICATED")


def test_without_a_token_only_health_answers_and_the_page_follows_the_same_rule(tmp_path, keys):
    stranger = shutil.copytree(keys / "clients/bridge", tmp_path / "stranger")
    (stranger / "token").write_text("guess")
    with Daemon(
        tmp_path, "--credentials", keys / "server", settings='page.listen = "127.0.0.1:0"'
    ) as daemon:
        assert code_of(daemon.address, stranger) == "UNAUTHENTICATED"
        trust = grpc.ssl_channel_credentials((stranger / "ca.crt").read_bytes())
        with grpc.secure_channel(daemon.address, trust) as channel:
            assert channel.unary_unary("/grpc.health.v1.Health/Check")(b"")
            call = channel.unary_unary("/inference.GRPCInferenceService/ServerLive").future(b"")
            assert call.code() == grpc.StatusCode.UNAUTHENTICATED

        def status(folder, path, body=None):
            headers = {
                "X-Bergwatch": "1",
                "Authorization": f"Bearer {(folder / 'token').read_text().strip()}",
            }
            try:
                tls = ssl.create_default_context(cafile=folder / "ca.crt")
                return urlopen(Request(daemon.page + path, body, headers), context=tls).status
            except HTTPError as error:
                return error.code

        clients = (stranger, keys / "clients/viewer", keys / "clients/bridge")
        assert [status(who, "metrics") for who in clients] == [401, 200, 200]
        assert [status(who, "api/state") for who in clients] == [401, 200, 200]
        assert [status(who, "api/command", b'{"command": "silence"}') for who in clients] == [
            401,
            403,
            200,
        ]
