"""Which pairs of a side-by-side test a judge can be asked about, and what it has answered."""

from django.db.models import QuerySet

from annotation.domain.questions import scale_of
from annotation.domain.trials.answers import Trial, active_trials
from annotation.models import Method, Study
from challenge.models import Challenge
from judging.domain.pair_verdicts import PairQuestions
from judging.llm.pairs import CHOICES
from judging.models import Judge, PairVerdict
from scoring.aggregators.snapshot import Answer, Comparison

Case = tuple[Trial, PairQuestions, str]  # with the digest under which the judge would now be asked
Answers = dict[tuple[int, int, str], dict[str, str]]  # by the responses as shown and the digest; empty if skipped


def pair_studies(challenge: Challenge) -> QuerySet[Study]:
    return challenge.studies.filter(method__in=[Method.PREFERENCE, Method.CMOS]).order_by("-pk")


def list_pairs(study: Study, judge: Judge, trials: list[Trial]) -> list[Case]:
    """The trials about which this judge can be asked."""
    known: dict[tuple[str, ...], tuple[PairQuestions, str | None]] = {}
    cases = []
    for trial in trials:
        task = trial.item.split("/")[1]
        if (kind := (task, trial.language, *trial.dimensions)) not in known:
            questions = [scale_of(study, key) for key in trial.dimensions]
            asked = PairQuestions(task, trial.language, questions, study.allow_ties)
            known[kind] = asked, asked.digest(study.challenge.protocol, judge)
        asked, digest = known[kind]
        if digest:
            cases.append((trial, asked, digest))
    return cases


def stored_answers(challenge: Challenge, judge: Judge) -> Answers:
    given = judge.pair_verdicts.filter(first__team__challenge=challenge).exclude(status=PairVerdict.Status.UNSCORED)
    rows = given.values_list("first", "second", "rubric", "scores")
    return {(first, second, digest): scores for first, second, digest, scores in rows}


def asked_judges(challenge: Challenge) -> QuerySet[Judge]:
    return Judge.objects.filter(pk__in=PairVerdict.objects.filter(first__team__challenge=challenge).values("judge"))


def add_judges_answers(challenge: Challenge, tests: list[Comparison]) -> None:
    """Only beside people's, so that a tie-break shows none before its outcome is declared."""
    shown = {test.study: test for test in tests if test.answers}
    for study in pair_studies(challenge):
        if test := shown.get(str(study.title)):
            test.judges_answers = [each for each in _judges_answers(study) if set(each.systems) <= set(test.teams)]


def _judges_answers(study: Study) -> list[Answer]:
    """One for each order of a trial. As in the audit, a question counts only once it is answered in both."""
    found = []
    for judge in asked_judges(study.challenge).order_by("name"):
        stored = stored_answers(study.challenge, judge)
        for trial, _, digest in list_pairs(study, judge, active_trials(study)):
            first, second = trial.responses
            orders = stored.get((first, second, digest), {}), stored.get((second, first, digest), {})
            found += [
                Answer(judge.name, trial.item, key, list(systems), [float(CHOICES[choices[key]])])
                for key in sorted(orders[0].keys() & orders[1].keys())
                for systems, choices in zip((trial.systems, trial.systems[::-1]), orders, strict=True)
            ]
    return found
