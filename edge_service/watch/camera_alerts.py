"""The alerts that the cameras' health calls for."""

from collections.abc import Sequence

from edge_service.alerts.alert import CAMERA_FAULT, REDUCED_VISIBILITY, Situation
from edge_service.watch.status import CameraStatus

FAULTS = {
    "unreachable": "cannot be reached or opened",
    "mute": "sends no picture",
    "stalled": "has stopped sending",
    "frozen": "repeats the same picture",
    "lagging": "is running behind real time",
    "dark": "is too dark to see",
    "glare": "is blinded by glare",
    "covered": "shows no detail: lens covered or iced, or dense fog",
    "ended": "has reached the end of its video",
    "too_large": "sends frames larger than 8K",
    "model_stalled": "is not being scored: the model has stalled",
    "internal": "is not being scored: see the log",
}


class CameraAlerts:
    def __init__(self) -> None:
        self._failed_in_order: list[str] = []

    def situations(self, cameras: Sequence[CameraStatus]) -> list[Situation]:
        """A fault is a caution while another camera watches; losing the last one sounds."""
        failed = [camera.name for camera in cameras if camera.fault]
        still = [name for name in self._failed_in_order if name in failed]
        self._failed_in_order = still + [name for name in failed if name not in still]
        last = self._failed_in_order[-1] if failed and len(failed) == len(cameras) else None
        situations = []
        for camera in cameras:
            about = {"camera": camera.name, "playback": camera.playback}
            if camera.fault:
                fault = Situation(
                    key=f"{CAMERA_FAULT}:{camera.name}",
                    kind=CAMERA_FAULT,
                    priority="warning" if camera.name == last else "caution",
                    message=f"Camera {FAULTS[camera.fault]}",
                    cause=camera.fault,
                )
                situations.append(fault.model_copy(update=about))
            if camera.reduced_visibility:
                caution = Situation(
                    key=f"{REDUCED_VISIBILITY}:{camera.name}",
                    kind=REDUCED_VISIBILITY,
                    priority="caution",
                    message=f"Reduced visibility ({camera.reduced_visibility})",
                    cause=camera.reduced_visibility,
                )
                situations.append(caution.model_copy(update=about))
        return situations
