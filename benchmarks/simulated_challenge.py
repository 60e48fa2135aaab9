"""A simulated Track I challenge of any size, written straight to the database, with no audio. Django must be set up."""

from itertools import product

import numpy as np
from django.db import transaction

from annotation.domain.ratings import NewRating, record_ratings
from annotation.domain.studies import official_study
from annotation.models import Rater, Source
from challenge.domain.challenges import create_challenge
from challenge.models import Challenge, Item, Response, Team
from challenge.protocol import Dimension, read_protocol_source
from judging.domain.judges import make_official, simulated_judge
from judging.models import Verdict

# Close at the top and spread out below, as in 2026.
TEAM_LEVELS = (3.95, 3.92, 3.9, 3.7, 3.5, 2.9, 2.8, 2.6)
BATCH = 5000


@transaction.atomic
def build_challenge(count: int, name: str = "Simulated") -> Challenge:
    """Eight teams, and `count` dialogues for each language and task."""
    challenge = create_challenge(name, read_protocol_source("humdial-track1"), simulated=True)
    protocol = challenge.protocol
    content = {"turns": [{"id": 1, "text": "A simulated turn.", "emotion": "sad"}], "scored_turn": 0}
    items = Item.objects.bulk_create(
        Item(challenge=challenge, language=language, task=task.key, key=f"{number:05}", content=content)
        for language, task, number in product(protocol.languages, protocol.tasks, range(count))
    )
    reply = {"content": {"replies": ["A simulated reply."]}, "audio": {"reply": {"sha256": "0" * 64, "seconds": 5}}}
    for number in range(len(TEAM_LEVELS)):
        team = Team.objects.create(challenge=challenge, name=f"Team {number + 1}")
        Response.objects.bulk_create(Response(team=team, item=item, current=True, **reply) for item in items)
    return challenge


@transaction.atomic
def add_verdicts(challenge: Challenge, seed: int = 1) -> None:
    random = np.random.default_rng(seed)
    judge = simulated_judge("Simulated judge")
    make_official(challenge, judge)
    levels = _team_levels(challenge)
    verdicts = []
    for response in Response.objects.filter(team__challenge=challenge, current=True).select_related("item"):
        level = levels[response.team_id] + random.normal(0, 0.6)
        dimensions = challenge.protocol.dimensions_of(response.item.task, "judge")
        scores = {dimension.key: _nearest(dimension, level + random.normal(0, 0.5)) for dimension in dimensions}
        verdicts.append(Verdict(response=response, judge=judge, source=Verdict.Source.SIMULATION, scores=scores))
    Verdict.objects.bulk_create(verdicts, batch_size=BATCH)


def add_ratings(challenge: Challenge, panel: int, per_clip: int, seed: int = 1) -> None:
    """`panel` raters for each language, who differ in strictness and in which teams they like."""
    random = np.random.default_rng(seed)
    study, protocol, levels = official_study(challenge), challenge.protocol, _team_levels(challenge)
    for language in protocol.languages:
        clips = list(study.clips.filter(language=language, kind="real", state="active").order_by("id"))
        turns = random.random((len(clips), panel)).argsort().argsort()
        qualities = random.normal(0, 0.3, len(clips))
        for number in range(panel):
            name = f"Simulated rater {language}-{number + 1}"
            rater = Rater.objects.create(challenge=challenge, name=name, language=language, simulated=True)
            bias = random.normal(0, 0.44)
            seen = {team: level + bias + random.normal(0, 0.2) for team, level in levels.items()}
            ratings = []
            for index in np.flatnonzero(turns[:, number] < per_clip):
                clip = clips[index]
                level = seen[clip.team_id] + qualities[index]
                scores = {
                    key: _nearest(protocol.dimension(key), level + random.normal(0, 0.6)) for key in clip.dimensions
                }
                ratings.append(NewRating(rater, clip, scores))
            record_ratings(study, ratings, Source.SIMULATION)


def _team_levels(challenge: Challenge) -> dict[int, float]:
    return dict(zip(challenge.teams.values_list("id", flat=True), TEAM_LEVELS, strict=False))


def _nearest(dimension: Dimension, level: float) -> float:
    return float(min(dimension.values, key=lambda value: abs(value - level)))
