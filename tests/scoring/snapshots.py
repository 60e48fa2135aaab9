"""Small snapshots, written by hand."""

from itertools import product

from challenge.protocol import load_protocol
from scoring.snapshot import Item, Rating, Response, Snapshot, Team, Verdict, item_id

TRACK1 = load_protocol("humdial-track1")


def track1_snapshot(levels, count=2, raters=2, statuses=None):
    """Each team gets its level from the judge and from every rater, on `count` items of each language and task."""
    snapshot = Snapshot(teams=[Team(name, (statuses or {}).get(name, "ranked")) for name in levels])
    for language, task, number in product(TRACK1.languages, TRACK1.tasks, range(count)):
        item = Item(item_id(language, task.key, str(number)), language, task.key, str(number))
        snapshot.items.append(item)
        for team, level in levels.items():
            snapshot.responses.append(Response(team, item.id))
            judged = {dimension.key: level for dimension in TRACK1.dimensions_of(task.key, "judge")}
            snapshot.verdicts.append(Verdict(team, item.id, judged))
            for dimension, rater in product(TRACK1.dimensions_of(task.key, "raters"), range(raters)):
                snapshot.ratings.append(Rating(team, item.id, dimension.key, level, f"{language}{rater}"))
    return snapshot


def noisy_snapshot(levels, random, count=12, raters=4):
    """The same, with each score moved by up to a point, and a third of the ratings never given."""
    snapshot = track1_snapshot(levels, count, raters)
    for verdict in snapshot.verdicts:
        verdict.scores = {key: level + random.randint(-1, 1) for key, level in verdict.scores.items()}
    for rating in snapshot.ratings:
        rating.score += random.randint(-1, 1)
    snapshot.ratings = [rating for rating in snapshot.ratings if random.random() > 1 / 3]
    return snapshot


def set_faults(snapshot, team, item, *faults):
    (response,) = (each for each in snapshot.responses if (each.team, each.item) == (team, item))
    response.faults = faults
