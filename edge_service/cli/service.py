"""`serve` and `replay`: the watch on cameras, and on a recording."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from edge_service.cli import options
from edge_service.cli.output import note, say_event, with_progress
from edge_service.errors import InputError
from edge_service.limits import DEFAULT_ADDRESS


def serve(
    cameras: options.Cameras = None,
    listen: Annotated[
        str | None,
        Option(metavar="HOST:PORT", help=f"The gRPC address.  [default: {DEFAULT_ADDRESS}]"),
    ] = None,
    state_dir: Annotated[Path | None, Option(help="Where the journal is kept.")] = None,
    config: options.Config = None,
    credentials: Annotated[
        Path | None, Option(help="The server's folder from make-credentials.")
    ] = None,
    insecure: Annotated[
        bool, Option("--insecure", help="Allow listening off loopback with no credentials.")
    ] = False,
) -> None:
    """Run the daemon. With no camera it is a ground station."""
    options.hide_passwords(cameras)
    import uvloop

    from edge_service import daemon
    from edge_service.config import load_settings
    from edge_service.logs import start_logging

    access = {"credentials": credentials and credentials.absolute(), "insecure": insecure}
    read_settings = partial(
        load_settings,
        config,
        cameras=options.camera_settings(cameras),
        listen=listen,
        state_dir=state_dir and state_dir.absolute(),
        access={key: value for key, value in access.items() if value},
    )
    start_logging()
    uvloop.run(daemon.serve(read_settings))  # a quarter more small calls than asyncio's own loop


def replay(
    video: Annotated[Path, Argument(help="A video file.")],
    fps: Annotated[float, Option(min=0.5, help="Frames to score for each second of video.")] = 5,
    sweep: Annotated[bool, Option(help="Sweep the horizon for small icebergs.")] = True,
    as_json: options.Json = False,
    model: options.ModelFile = None,
    config: Annotated[
        Path | None, Option(help="Take the model, timings and a camera's view from this file.")
    ] = None,
    camera: Annotated[
        str | None, Option(help="Which of its cameras; by default the first.")
    ] = None,
) -> None:
    """Run the watch on a recording, as fast as it can, and print the alert events."""
    import cv2

    from edge_service.camera.recording import Recording
    from edge_service.config import load_settings
    from edge_service.lookout.lookout import Lookout
    from edge_service.lookout.view import View
    from edge_service.models.ice import IceModel
    from edge_service.models.session import load_model
    from edge_service.watch.replay import replay as replay_events

    cv2.setNumThreads(1)
    settings, recording = load_settings(config), Recording(video)
    views: list[View] = [view for view in settings.cameras if camera in (None, view.name)]
    if camera and not views:
        raise InputError(f"the settings have no camera called {camera!r}")
    view = views[0] if views else View()
    ice = load_model(IceModel, model or settings.models.ice, settings.models.provider)
    lookout = Lookout(ice, view.model_copy(update={"sweep": sweep and view.sweep}))
    frames = count = 0
    steps = replay_events(recording, video.name, lookout, settings.alerts, fps)
    for now, events in with_progress(steps, "frames", recording.expected_frames(fps) or None):
        frames, count = frames + 1, count + len(events)
        for event in events:
            say_event(event, as_json=as_json, video_s=now)
    note(f"{frames} frames scored, {count} alert events")
