"""The two ways in which a transcriber fails."""

from challenge.problems import InputError


class TranscriberUnusableError(InputError):
    """Its settings are wrong: trying again will not help."""


class TranscriberBusyError(InputError):
    """It may answer later."""
