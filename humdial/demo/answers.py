"""Fills a side-by-side test with the answers of simulated raters, for the demo and the tests."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import cache
from random import Random

from django.utils import timezone

from annotation.domain.ratings import NewRating, record_ratings
from annotation.domain.trials.answers import active_trials
from annotation.maths.methods import MUSHRA, PREFERENCE, SCALES
from annotation.models import Rater, Source, Study
from scoring.maths.comparisons.planning import ITEM_EFFECT, RATER_TASTE

NOISE = 1.2  # of each clip, which makes the choice between two about logistic
TIE_BAND = 0.3
TRIAL_SECONDS = 30.0


def simulate_answers(
    study: Study, strengths: Mapping[str, float], raters: Sequence[Rater], *, share: float = 1, seed: int = 0
) -> None:
    """Answers the first `share` of the trials. `strengths` are by system, and 0 for one that is not named."""
    rng, now = Random(seed), timezone.now()
    leads, trials = study.clips.filter(lead=None).in_bulk(), active_trials(study)
    given: Counter[int] = Counter()

    @cache
    def effect(system: str, cause: object, spread: float) -> float:
        return rng.gauss(0, spread)

    ratings = []
    for trial in trials[: round(share * len(trials))]:
        panel = sorted((each for each in raters if each.language == trial.language), key=lambda each: given[each.pk])
        for rater in panel[: study.ratings_per_clip]:
            order = rng.sample(range(len(trial.systems)), len(trial.systems))
            heard = [
                rng.gauss(strengths.get(system, 0), NOISE)
                + effect(system, rater.pk, RATER_TASTE)
                + effect(system, trial.item, ITEM_EFFECT)
                for system in (trial.systems[place] for place in order)
            ]
            given[rater.pk] += 1
            moment = now - timedelta(seconds=TRIAL_SECONDS * given[rater.pk])
            scores = dict.fromkeys(trial.dimensions, _answer(study, heard))
            ratings.append(
                NewRating(rater, leads[trial.id], scores, rated_at=moment, spent_seconds=TRIAL_SECONDS, order=order)
            )
    record_ratings(study, ratings, Source.SIMULATION)
    if study.state == Study.State.DRAFT and ratings:
        study.state, study.opened_at = Study.State.OPEN, min(new.rated_at or now for new in ratings)
        study.save(update_fields=["state", "opened_at"])


def _answer(study: Study, heard: list[float]) -> int | list[int]:
    lowest, highest = SCALES[study.method]
    if study.method == MUSHRA:
        return [min(max(round(60 + 10 * each), lowest), highest) for each in heard]
    lead = heard[1] - heard[0]
    if study.method != PREFERENCE:
        return min(max(round(lead / 1.5), lowest), highest)
    return 0 if study.allow_ties and abs(lead) < TIE_BAND else 1 if lead > 0 else -1
