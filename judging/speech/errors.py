"""The ways in which a transcriber fails."""

from challenge.common.problems import InputError, Message


class TranscriberError(InputError):
    def __init__(self, message: Message) -> None:
        super().__init__(message.template, **message.params)


class TranscriberUnusableError(TranscriberError):
    """Its settings are wrong: trying again will not help."""


class TranscriberBusyError(TranscriberError):
    """It may answer later."""
