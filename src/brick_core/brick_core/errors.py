"""The one error that commands and nodes show as a message instead of a traceback."""


class InputError(Exception):
    """Something that the user gave cannot be used. The message names the cause and, where known, the fix."""
