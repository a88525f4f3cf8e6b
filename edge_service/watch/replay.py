"""The watch's own pipeline on a recording, by the recording's clock."""

from collections.abc import Iterator

from edge_service.alerts.alert import Event
from edge_service.alerts.event_log import EventLog
from edge_service.alerts.journal import Retention
from edge_service.alerts.timing import Timing
from edge_service.camera.recording import Recording
from edge_service.lookout.lookout import Lookout
from edge_service.navigation.own_ship import OwnShip
from edge_service.watch.camera_alerts import CameraAlerts
from edge_service.watch.desk import Desk
from edge_service.watch.sentry import Sentry
from edge_service.watch.status import CameraStatus


def replay(
    recording: Recording, name: str, lookout: Lookout, timing: Timing, fps: float
) -> Iterator[tuple[float, list[Event]]]:
    """For each frame scored, its time in the video and the events that it caused."""
    now = 0.0
    desk = Desk(EventLog(None, Retention()), timing, OwnShip(), lambda: now)
    sentry, camera_alerts = Sentry(name, lookout, timing, playback=True), CameraAlerts()
    for now, picture in recording.frames(fps):
        endings = sentry.see(picture, now)
        camera = CameraStatus(
            name=name,
            watching=not sentry.fault,
            fault=sentry.fault,
            reduced_visibility=sentry.reduced_visibility,
            playback=True,
        )
        events = desk.report("ice", sentry.situations, endings=endings, model=lookout.model.id)
        events += desk.report("cameras", camera_alerts.situations([camera]))
        yield now, events + desk.tick()
