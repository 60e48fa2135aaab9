"""The clips on which raters differ most."""

from dataclasses import dataclass

import numpy as np

from annotation.domain.monitoring.groups import Group
from annotation.maths.groups import divide, squares_by
from annotation.models import Rater
from challenge.protocol.schema import Score

MOST_LISTED = 100
LEAST_SPREAD = 0.25  # The standard deviation, as a share of the scale. Scores of 2, 3 and 4 out of 5 just reach it.


@dataclass(frozen=True)
class Dispute:
    """`awaited` counts the ratings that the clip has still to get."""

    clip_id: int
    scores: list[tuple[Rater, Score]]
    awaited: int


def find_disputes(group: Group) -> list[Dispute]:
    """The clips on which raters disagree, with the widest disagreement first."""
    spread = _label_spread(group) if group.dimension.is_labels else _score_spread(group)
    widest = np.argsort(-spread, kind="stable")[:MOST_LISTED]
    return [_describe(group, int(clip)) for clip in widest if spread[clip] >= LEAST_SPREAD]


def _score_spread(group: Group) -> np.ndarray:
    squares = squares_by(group.counted.clips, group.counted.values, len(group.clips.ids))
    return np.sqrt(divide(squares, group.ratings_by_clip - 1, otherwise=0)) / (np.ptp(group.levels) or 1)


def _label_spread(group: Group) -> np.ndarray:
    """The share of a clip's raters who did not choose its commonest label."""
    votes = np.zeros((len(group.clips.ids), len(group.levels)))
    np.add.at(votes, (group.counted.clips, group.counted.values.astype(np.intp)), 1)
    return 1 - divide(votes.max(axis=1), group.ratings_by_clip, otherwise=1)


def _describe(group: Group, clip: int) -> Dispute:
    own = group.counted.where(group.counted.clips == clip)
    values = dict(zip(group.levels, group.dimension.values, strict=True))
    scores = [
        (group.raters[rater], values.get(value, value))
        for value, rater in sorted(zip(own.values, own.raters, strict=True))
    ]
    return Dispute(int(group.clips.ids[clip]), scores, max(0, int(group.clips.wanted[clip]) - len(scores)))
