"""The keys of an item's and a response's content. A reader fills in those that its benchmark has.

Content is stored as JSON, and its digest identifies the item or response. So a key is never renamed, and a reader that
starts to write another key makes every reply a new one, without evidence.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, TypedDict


class AudioRef(TypedDict):
    """A stored recording."""

    sha256: str
    seconds: float


# An item's roles are "turn0", "turn1" and so on in a dialogue, "input" and "clean_input" in full duplex, and "user",
# "user_without_pause", "background" and "recording" in MTR-DuplexBench. The original of a MUSHRA test is "reference".
# A response's roles are "reply" in a dialogue, and "output" and "clean_output" in full duplex.
AudioByRole = dict[str, AudioRef]
# By role, or by "role:channel". Each word is its text, its start and its end.
WordsByRole = dict[str, Sequence[Sequence[Any]]]


class UserTurn(TypedDict):
    id: int | str
    text: str
    emotion: str
    suffix: NotRequired[str]  # the file ending of its audio


class UserSegment(TypedDict):
    """A stretch of the user's speech, as annotated."""

    start: float
    end: float
    text: str


class ItemContent(TypedDict, total=False):
    """Times are in seconds, and positions count from 0."""

    # Dialogues and listening tests
    turns: list[UserTurn]
    scored_turn: int  # null in an item that is left out, which nothing scores
    script: str  # the words that a system is to speak
    profile: dict[str, str] | str  # of the user, in a dialogue that the system holds
    # Multiple choice
    question: str
    options: dict[str, str]  # by letter
    answer: str | None
    words_answer: str | None  # the letter that the words suggest, whatever the voice says
    # Full duplex
    seconds: float
    segments: list[UserSegment]
    event: list[float] | None  # the start and end of what the system must react to
    words: WordsByRole
    request: str  # what the user said first
    overlap: str  # what was said over the system's answer
    human_curve: list[float] | None  # how often people give a backchannel, over time
    # MTR-DuplexBench
    label: str  # the round's scenario
    turns_at: list[list[float]]  # the start and end of each of the user's turns in a recording
    turn: int  # the position of the scored one
    model_channel: int
    rules: dict[str, Any]  # the arguments of `judging.maths.rounds.RoundRules`


# When the user's turn starts in a round of MTR-DuplexBench. A class cannot have a field with this name.
_RoundStart = TypedDict("_RoundStart", {"from": float}, total=False)


class ResponseContent(_RoundStart, total=False):
    # Dialogues, listening tests and multiple choice
    replies: list[str]  # one for each turn; the last is the scored one
    unstripped: list[str]  # the same with the space around them, if there was any
    # A dialogue that the system holds, where the user's side follows from what the system said
    turns: list[UserTurn]
    scored_turn: int
    ended: bool  # the dialogue was over before this turn
    # Full duplex
    words: WordsByRole
    # MTR-DuplexBench
    windows: dict[str, list[float]]  # the start and end of each part of the round
    transcripts: dict[str, list[dict[str, Any]]]  # the timed segments of "user" and "model"


def has_simulated_user(item: Mapping[str, Any]) -> bool:
    """Whether the user is played from a profile. It goes by the item, so it tells a rater nothing of the team."""
    return "profile" in item
