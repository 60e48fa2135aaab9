"""How long to wait for a model's server, and when to give up on it."""

from challenge.services.http import ServiceError

TRIES_TO_CONNECT = 4
FEWEST_FAILURES_OF_AN_OUTAGE = 10
THROTTLED_SECONDS = 1.0  # where the server names no time
EXTRA_SECONDS_BY_TRY = (0, 3, 15, 60, 120)  # six tries outlast a limit that is counted by the minute


def throttled_pauses(error: ServiceError, earlier_tries: int) -> tuple[float, float]:
    """The seconds that all requests wait, and that the refused one waits.

    The second is longer, so that a burst of refusals is spread over the tries of many requests.
    """
    seconds = THROTTLED_SECONDS if error.retry_after is None else error.retry_after
    return seconds, seconds + EXTRA_SECONDS_BY_TRY[: earlier_tries + 1][-1]


def failed_pause(error: ServiceError, earlier_tries: int) -> float:
    return 2**earlier_tries if error.retry_after is None else error.retry_after
