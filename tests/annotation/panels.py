"""Studies that simulated raters have worked on."""

from annotation.maths.simulation import Habit
from humdial.demo.raters import simulate_raters
from tests.annotation.studio import TEAMS, make_study

CHECKS = {"gold_percent": 10, "trap_percent": 10, "repeat_percent": 10}


def quality(response, dimension):
    return 4.4 - 0.7 * TEAMS.index(response.team.name)


def rated_study(habits=(Habit.HONEST,) * 4, *, teams=4, items=12, unrated=0.0, **settings):
    """Returns the study, and its raters in the order of `habits`."""
    study = make_study(teams=teams, items=items, seconds=4, **settings)
    return study, simulate_raters(study, quality, habits, unrated=unrated, seed=1)


def logged(study):
    return list(study.challenge.log.order_by("pk").values_list("action", flat=True))
