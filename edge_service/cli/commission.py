"""For the person who installs it: `doctor`, `test-alert` and `make-credentials`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from edge_service.cli import options
from edge_service.cli.output import say
from edge_service.errors import InputError, RefusedError
from edge_service.limits import DEFAULT_ADDRESS

if TYPE_CHECKING:
    from edge_service.access import Role


def doctor(
    config: options.Config = None,
    cameras: options.Cameras = None,
    snapshots: Annotated[Path, Option(help="Where to write each camera's picture.")] = Path(),
) -> None:
    """Check an installation, and say how to mend what is wrong. Stop the daemon first."""
    options.hide_passwords(cameras)
    from edge_service.config import load_settings
    from edge_service.doctor import examine

    settings = load_settings(config, cameras=options.camera_settings(cameras))
    failed = False
    for finding in examine(settings, snapshots):
        failed |= bool(finding.remedy)
        line = f"{'FAIL' if finding.remedy else 'ok':4}  {finding.subject}: {finding.text}"
        say(line, "red" if finding.remedy else None)
        if finding.remedy:
            say(f"      To mend it: {finding.remedy}")
    raise Exit(int(failed))


def test_alert(
    server: options.Server = DEFAULT_ADDRESS, credentials: options.Credentials = None
) -> None:
    """Send a plainly marked test warning through every output, for 15 seconds."""
    with options.connect(server, credentials) as client:
        receivers = client.raise_test_alert()
    if not receivers:
        raise RefusedError("the test alert was raised, but no one is receiving alerts")
    say(f"Test alert sent to: {', '.join(receivers)}. Acknowledge it as you would any warning.")


def make_credentials(
    folder: Annotated[Path, Argument(help="A new folder.")],
    hosts: Annotated[
        list[str], Option("--host", help="A name or address by which clients reach the daemon.")
    ],
    officers: Annotated[
        list[str] | None,
        Option("--officer", help="A client that may acknowledge.  [default: bridge]"),
    ] = None,
    readers: Annotated[
        list[str] | None, Option("--read-only", help="A client that may not.  [default: viewer]")
    ] = None,
) -> None:
    """Make TLS certificates and tokens, offline. Repeat an option for more than one."""
    from edge_service import credentials

    if not officers and not readers:
        officers, readers = ["bridge"], ["viewer"]
    if both := set(officers or ()) & set(readers or ()):
        raise InputError(f"{min(both)} cannot be both an officer and read-only")
    roles: dict[str, Role] = dict.fromkeys(officers or (), "officer")
    roles |= dict.fromkeys(readers or (), "read-only")
    credentials.make_credentials(folder, hosts, roles)
    say(f"For the daemon:  --credentials {folder / 'server'}")
    for name, role in roles.items():
        say(f"For {name} ({role}):  --credentials {folder / 'clients' / name}")
