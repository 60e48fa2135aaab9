"""A judge on the pairs of a side-by-side test: asking it in both orders, and setting its answers beside people's."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from annotation.domain.questions import scale_of
from annotation.domain.trials.answers import Trial, active_trials, counting_answers
from annotation.models import Study
from challenge.common.problems import InputError, Message
from challenge.jobs.queue import JobSpec
from challenge.jobs.runs import SkipStage, Stage, start_run
from challenge.models import Challenge, Run, User
from challenge.protocol import Dimension
from judging.domain.judge_stage import summarise_tokens
from judging.domain.judges import can_be_asked, default_judge
from judging.domain.pair_verdicts import pair_job
from judging.llm.pairs import CHOICES
from judging.models import Judge, PairVerdict
from scoring.domain.comparison_evidence import sealed_studies
from scoring.domain.judged_pairs import Answers, Case, asked_judges, list_pairs, pair_studies, stored_answers
from scoring.maths.calibration import LEAST_CLIPS
from scoring.maths.calibration.choices import EVEN, ChoiceAudit, JudgedPair, Share, audit_choices

STAGE = "judge-pairs"


@dataclass(frozen=True)
class PairGroup:
    language: str
    dimension: Dimension
    figures: ChoiceAudit


@dataclass(frozen=True)
class PairAudit:
    study: Study
    judge: Judge
    trials: int  # that the judge can be asked about
    answered: int  # in both orders
    skipped: int  # in which it could be shown no difference
    groups: list[PairGroup]

    def as_json(self) -> dict[str, Any]:
        groups = [
            {"language": each.language, "dimension": each.dimension.key, **asdict(each.figures)}
            | {"summary": list(map(str, explain_choices(each.figures)))}
            for each in self.groups
        ]
        counts = {"trials": self.trials, "answered": self.answered, "skipped": self.skipped}
        return {"study": self.study.pk, "judge": self.judge.name, **counts, "groups": groups}


def askable_judges() -> list[Judge]:
    default_judge()
    return list(filter(can_be_asked, Judge.objects.all()))


def start_pair_run(study: Study, judge: Judge, by: User | None = None) -> Run:
    """Asks about the pairs that have no answer yet."""
    if not pair_studies(study.challenge).filter(pk=study.pk).exists():
        raise InputError("A judge can answer only a preference test or a CMOS test.")
    if not can_be_asked(judge):
        raise InputError("%(judge)s has no endpoint, so it cannot be asked.", judge=judge.name)
    if (trials := active_trials(study)) and not list_pairs(study, judge, trials):
        raise InputError("This test asks about the sound, and %(judge)s takes no audio.", judge=judge.name)
    return start_run(study.challenge, by, [STAGE], {"study": study.pk, "judge": judge.pk})


def plan_pair_verdicts(run: Run) -> Iterator[JobSpec]:
    study = pair_studies(run.challenge).filter(pk=run.options.get("study")).first()
    judge = Judge.objects.filter(pk=run.options.get("judge")).first()
    if study is None or judge is None:
        raise SkipStage(Message("The side-by-side test or the judge has been removed."))
    answers = stored_answers(run.challenge, judge)
    for trial, asked, digest in list_pairs(study, judge, active_trials(study)):
        for first, second in trial.responses, trial.responses[::-1]:
            if (first, second, digest) not in answers:
                yield pair_job(judge, first, second, asked, digest)


stage = Stage(
    Message("Ask the judge about pairs"),
    order=60,
    plan=plan_pair_verdicts,
    by_default=False,
    summary=partial(summarise_tokens, model=PairVerdict),
)


def audit_pairs(challenge: Challenge) -> list[PairAudit]:
    """Each judge on each test about which it has been asked. A trial counts only once it is answered in both orders."""
    answers = {judge: stored_answers(challenge, judge) for judge in asked_judges(challenge)}
    audits = []
    for study in pair_studies(challenge) if answers else ():
        # Agreement with a judge would give away who leads a tie-break.
        trials, sealed = active_trials(study), sealed_studies().filter(pk=study.pk).exists()
        people = {} if sealed else _peoples_choices(study, trials)
        for judge, own in answers.items():
            audit = _audit(study, judge, list_pairs(study, judge, trials), own, people)
            if audit.answered or audit.skipped:
                audits.append(audit)
    return audits


def _audit(
    study: Study, judge: Judge, cases: list[Case], answers: Answers, people: dict[tuple[int, str], dict[int, int]]
) -> PairAudit:
    groups: dict[tuple[str, str], list[JudgedPair]] = defaultdict(list)
    counts: Counter[bool] = Counter()
    for trial, _, digest in cases:
        first, second = trial.responses
        forward, backward = answers.get((first, second, digest)), answers.get((second, first, digest))
        if forward is not None and backward is not None:
            counts[bool(forward and backward)] += 1
            for key in forward.keys() & backward.keys():
                choices = -CHOICES[forward[key]], CHOICES[backward[key]]
                pair = JudgedPair(
                    trial.item, trial.systems[0], trial.systems[1], *choices, people.get((trial.id, key), {})
                )
                groups[trial.language, key].append(pair)
    audited = [
        PairGroup(language, scale_of(study, key), audit_choices(own)) for (language, key), own in sorted(groups.items())
    ]
    return PairAudit(study, judge, len(cases), counts[True], counts[False], audited)


def _peoples_choices(study: Study, trials: list[Trial]) -> dict[tuple[int, str], dict[int, int]]:
    """By trial and dimension, then by rater: 1 for the trial's first team. Of a CMOS, only the sign is kept."""
    firsts = {trial.id: trial.systems[0] for trial in trials}
    choices: dict[tuple[int, str], dict[int, int]] = defaultdict(dict)
    for answer in counting_answers(study):
        second_is_better = (answer.scores[0] > 0) - (answer.scores[0] < 0)
        swapped = answer.systems[1] == firsts.get(answer.trial)
        choices[answer.trial, answer.dimension][answer.rater] = second_is_better if swapped else -second_is_better
    return choices


def explain_choices(figures: ChoiceAudit) -> list[Message]:
    if figures.trials < LEAST_CLIPS:
        return [
            Message(
                "Too few pairs to say: the judge has answered %(count)s of the %(needed)s needed.",
                count=figures.trials,
                needed=LEAST_CLIPS,
            )
        ]
    side = _percentages(figures.first_side)
    if not figures.position_bias:
        position = Message("It shows no clear preference for a side: the first gets %(share)s of its answers.", **side)
    elif figures.first_side.value > EVEN:
        position = Message("It favours the reply shown first, which gets %(share)s of its answers.", **side)
    else:
        position = Message("It favours the reply shown second: the first gets only %(share)s of its answers.", **side)
    agreement = figures.agreement
    if agreement is None or agreement.low is None:
        return [
            position,
            Message("People's answers are too few to compare with, or belong to a tie-break not yet declared."),
        ]
    shared = _percentages(agreement)
    if agreement.low > EVEN:
        return [position, Message("It shares %(share)s of people's choices, which is more than chance.", **shared)]
    return [position, Message("It shares %(share)s of people's choices, and is not clearly above chance.", **shared)]


def _percentages(share: Share) -> dict[str, str]:
    return {"share": f"{share.value:.0%}"}
