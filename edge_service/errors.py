"""Failures that a user can act on. Each message is one sentence, safe to show as it is."""


class BergwatchError(Exception):
    """Shown without a traceback."""


class InputError(BergwatchError):
    """A photo, chip, file, setting or request that cannot be used."""


class LimitError(InputError):
    """Input past a stated limit."""


class NotFoundError(InputError):
    """The named alert, camera or event does not exist."""


class RefusedError(BergwatchError):
    """The request is well formed, but the present state does not allow it."""


class ModelError(BergwatchError):
    """A model file that is missing, damaged, or wrong on this CPU."""
