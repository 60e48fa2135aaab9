"""Side-by-side tests from the database, as a snapshot holds them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from annotation.domain.trials.answers import (
    CONTROL_NAMES,
    Plan,
    RecordedAnswer,
    TrialAnswer,
    active_trials,
    all_answers,
    counting_answers,
    plan_of,
    trials_in_plan,
)
from annotation.domain.trials.plans import count_missing_replies
from annotation.models import Rater, Study
from challenge.models import Challenge, Team
from scoring import models
from scoring.aggregators.snapshot import ABANDONED, COMPLETE, DECLARED, RUNNING, Answer, Comparison, Owed, TieBreak

RaterNames = Mapping[int, str]

COUNTS = "counts"
# Why an answer is left out, in the words that a rating has for it. The kind of a check is reason enough.
REASONS = {
    COUNTS: "",
    "check": "",
    "superseded": "superseded",
    "rater-excluded": "rater excluded",
    "trial-excluded": "clip excluded",
    "retired": "clip retired",
}


def gather_comparisons(
    challenge: Challenge, raters: RaterNames, *, details: bool, restored: Rater | None = None
) -> list[Comparison]:
    """Without `details`, only the test that the protocol asks for. Others that have no answer yet are left out."""
    studies = challenge.studies.filter(purpose=Study.Purpose.COMPARISON)
    found = [
        gather_comparison(study, raters, details=details, restored=restored)
        for study in (studies if details else studies.filter(from_protocol=True))
    ]
    return [each for each in found if each.official or each.tie_break or each.answers]


def gather_comparison(
    study: Study, raters: RaterNames, *, details: bool = False, restored: Rater | None = None
) -> Comparison:
    """`details` adds the answers that do not count. A tie-break has no answers until its outcome is declared."""
    if not study.from_protocol and (tie_break := models.TieBreak.objects.filter(study=study).first()):
        return _gather_tie_break(tie_break, raters)
    trials, answers = active_trials(study), counting_answers(study, restored)
    given = Counter((answer.trial, answer.dimension) for answer in answers)
    controls = list(CONTROL_NAMES.values()) if study.has_reference else []
    each, answered = study.ratings_per_clip or 0, 0
    owed: Counter[tuple[str, str, str]] = Counter()
    for trial in trials:
        answered += min(each, *(given[trial.id, key] for key in trial.dimensions))
        for key in trial.dimensions:
            for team in set(trial.systems) - set(controls):
                owed[team, trial.language, key] += max(each - given[trial.id, key], 0)
    return Comparison(
        study=str(study.title),
        method=study.method,
        dimensions=study.dimensions,
        teams=sorted({team for team, _, _ in owed}),
        controls=controls,
        official=study.from_protocol,
        closed=study.state == Study.State.CLOSED,
        wanted=each * len(trials),
        answered=answered,
        lost_trials=trials_in_plan(study) - len(trials),
        missing_replies=_missing_replies(study),
        owed=[Owed(*key, count) for key, count in sorted(owed.items()) if count],
        answers=[_recorded(each, raters, REASONS[each.state]) for each in all_answers(study)]
        if details
        else [_answer(answer, raters) for answer in answers],
    )


def sealed_studies() -> QuerySet[Study]:
    """Those whose answers nobody may see."""
    return Study.objects.filter(tie_break__isnull=False, tie_break__declared_at=None)


def state_of(tie_break: models.TieBreak) -> str:
    if len(_still_in(tie_break)) < 2:
        return ABANDONED
    if tie_break.declared_at:
        return DECLARED
    if plan_of(tie_break.study).is_complete:
        return COMPLETE
    return ABANDONED if tie_break.study.state == Study.State.CLOSED else RUNNING


def _still_in(tie_break: models.TieBreak) -> list[dict[str, Any]]:
    out = set(Team.objects.filter(pk__in=tie_break.team_ids, status__in=Team.OUT).values_list("pk", flat=True))
    return [team for team in tie_break.teams if team["id"] not in out]


def shares_a_pair(tie_break: models.TieBreak, team_ids: set[int]) -> bool:
    return len(tie_break.team_ids & team_ids) > 1


def _missing_replies(study: Study) -> dict[str, int]:
    return {team.name: count for team, count in count_missing_replies(study).items()}


def _answer(answer: TrialAnswer, raters: RaterNames) -> Answer:
    return Answer(raters[answer.rater], answer.item, answer.dimension, list(answer.systems), list(answer.scores))


def _recorded(answer: RecordedAnswer, raters: RaterNames, why_left_out: str) -> Answer:
    details = {"source": answer.source, "time": answer.rated_at.isoformat(timespec="seconds")}
    return replace(_answer(answer, raters), kind=answer.kind, excluded=why_left_out, details=details)


def _gather_tie_break(tie_break: models.TieBreak, raters: RaterNames) -> Comparison:
    study, challenge, declared = tie_break.study, tie_break.challenge, set(tie_break.answers)
    names = {team["id"]: team["name"] for team in tie_break.teams} | dict(challenge.teams.values_list("id", "name"))
    plan = Plan(len(declared), len(declared), tie_break.lost_trials) if tie_break.declared_at else plan_of(study)
    # A team that is out takes its pairs with it. With fewer than two teams left there is no outcome.
    state = state_of(tie_break)
    teams = tie_break.teams if state == ABANDONED else _still_in(tie_break)
    gone = {names[team["id"]] for team in tie_break.teams if team not in teams}
    recorded = [each for each in all_answers(study) if gone.isdisjoint(each.systems)] if state == DECLARED else []
    earlier = challenge.tie_breaks.filter(number__lt=tie_break.number).defer("answers")
    return Comparison(
        study=study.name,
        method=study.method,
        dimensions=study.dimensions,
        teams=[names[team["id"]] for team in teams],
        closed=study.state == Study.State.CLOSED,
        wanted=plan.wanted,
        answered=plan.answered,
        lost_trials=plan.lost_trials,
        missing_replies=_missing_replies(study),
        tie_break=TieBreak(
            number=tie_break.number,
            state=state,
            ranks=[team["rank"] for team in teams],
            repeats=[other.number for other in earlier if shares_a_pair(other, tie_break.team_ids)],
            lapsed=sum(each.id in declared and each.state != COUNTS for each in recorded),
        ),
        answers=[
            _recorded(each, raters, "" if each.id in declared else REASONS[each.state] or "not in the outcome")
            for each in recorded
        ],
    )
