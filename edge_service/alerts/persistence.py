"""Turns a flickering yes or no into a steady one, counting seconds of watching."""

_LONGEST_STEP_S = 2.0  # time in which nobody looked is evidence of nothing


class Stopwatch:
    """Seconds between looks."""

    def __init__(self) -> None:
        self._last: float | None = None

    def lap(self, now: float) -> float:
        last, self._last = self._last, now
        return 0.0 if last is None else min(max(now - last, 0.0), _LONGEST_STEP_S)


class Persistence:
    """Met once sightings outweigh misses for `needed_s`. One sighting alone never meets it."""

    def __init__(self, needed_s: float) -> None:
        self._needed_s = needed_s
        self._credit: float | None = None

    @property
    def met(self) -> bool:
        return self._credit is not None and self._credit >= self._needed_s - 1e-6

    @property
    def idle(self) -> bool:
        return self._credit is None

    def count(self, seen: bool, seconds: float) -> None:
        if self._credit is None:
            self._credit = 0.0 if seen else None
        elif seen:
            self._credit = min(self._credit + seconds, self._needed_s)
        else:
            self._credit = self._credit - seconds if self._credit >= seconds else None


class Latch:
    """On after `rise_s` of persistent sightings; off after `fall_s` without a trace."""

    def __init__(self, rise_s: float, fall_s: float) -> None:
        self._rise_s, self._fall_s = rise_s, fall_s
        self._rise = Persistence(rise_s)
        self._unseen_s = 0.0
        self.on = False

    def count(self, seen: bool, seconds: float, *, trace: bool = False) -> bool:
        self._rise.count(seen, seconds)
        self._unseen_s = 0.0 if seen or trace else self._unseen_s + seconds
        if self._rise.met:
            self.on = True
        elif self.on and self._unseen_s >= self._fall_s:
            self.reset()
        return self.on

    def reset(self) -> None:
        self.on, self._rise = False, Persistence(self._rise_s)
