"""The `bergwatch` command. Each subcommand imports what it needs, so that help is instant."""

import os

from edge_service.cli import commission, demo, officer, photos, records, sar, service
from edge_service.command_line import new_app, run

app = new_app("An ice lookout for ships, and a ship/iceberg classifier for SAR ground stations.")
for command in (
    demo.demo,
    service.serve,
    service.replay,
    officer.alerts,
    officer.status,
    officer.ack,
    officer.silence,
    photos.classify,
    sar.classify_sar,
    records.history,
    records.export_history,
    records.export_frames,
    commission.doctor,
    commission.test_alert,
    commission.make_credentials,
):
    app.command()(command)
app.add_typer(records.sightings, name="sightings")


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    run(app)
