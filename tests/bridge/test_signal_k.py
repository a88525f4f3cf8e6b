"""Against the real signalk-server, on loopback, with its outward features off."""

import json
import os
import subprocess
from urllib.error import URLError
from urllib.request import urlopen

from benchmarks.rig.daemon import Daemon
from benchmarks.rig.processes import free_port, wait_for
from edge_service.client import Client
from tests.support import needs

# The server has no setting for the address that it listens on.
LOOPBACK_ONLY = """
const { Server } = require("net");
const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  const ready = rest.find((x) => typeof x === "function");
  return listen.call(this, port.port ?? port, "127.0.0.1", ready);
};
"""
OFF = (
    "mfd_webapp",
    "appstore",
    "plugins",
    "webapps",
    "applicationData",
    "nmea-tcp",
    "tcp",
    "playground",
    "wasm",
)


@needs("signalk-server")
def test_a_notification_is_raised_escalated_and_cleared(tmp_path):
    port = free_port()
    vessel = {"uuid": "urn:mrn:signalk:uuid:c0d79334-4e25-4245-8892-54e8ccc8021d"}
    settings = {
        "port": port,
        "mdns": False,
        "vessel": vessel,
        "pipedProviders": [],
        "interfaces": dict.fromkeys(OFF, False),
    }
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    (tmp_path / "loopback.js").write_text(LOOPBACK_ONLY)
    environment = os.environ | {
        "NODE_OPTIONS": f"--require {tmp_path / 'loopback.js'}",
        "SIGNALK_DISABLE_SERVER_UPDATES": "true",
    }

    def notifications():
        try:
            with urlopen(
                f"http://127.0.0.1:{port}/signalk/v1/api/vessels/self/notifications/navigation/ice/test"
            ) as reply:
                return {
                    name: (node["value"]["state"], node["value"]["method"])
                    for name, node in json.load(reply).items()
                }
        except (URLError, ConnectionError):
            return {}

    ours = f'alerts.escalate_after_s = 3\nsignal_k.url = "ws://127.0.0.1:{port}"'
    with subprocess.Popen(
        ["signalk-server", "-c", tmp_path], env=environment, stdout=subprocess.DEVNULL
    ) as server:
        try:
            with Daemon(tmp_path / "d", settings=ours) as daemon, Client(daemon.address) as client:
                wait_for(lambda: client.status().receivers, 90)
                client.raise_test_alert()
                assert wait_for(notifications) == {"1-warning-0": ("warn", ["visual", "sound"])}
                wait_for(lambda: len(notifications()) == 2)
                assert notifications() == {
                    "1-warning-0": ("normal", []),
                    "1-alarm-0": ("alarm", ["visual", "sound"]),
                }
                client.acknowledge("all")
                wait_for(lambda: notifications()["1-alarm-0"] == ("alarm", ["visual"]))
                wait_for(lambda: notifications()["1-alarm-0"] == ("normal", []))
        finally:
            server.kill()
