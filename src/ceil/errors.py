"""The error and the warning that users are meant to read."""


class CeilError(ValueError):
    """A fault in the input or the settings. The message names the cause and the way out."""


class CeilWarning(UserWarning):
    """The run goes on, but not quite as the user may expect."""
