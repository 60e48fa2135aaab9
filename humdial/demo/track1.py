"""The Track I sample: five simulated systems, one careless rater to find, a judge worth doubting and a broken tie."""

import random
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from annotation.domain.studies import official_study
from annotation.domain.trials.answers import active_trials
from annotation.maths.simulation import Habit
from annotation.models import Study
from challenge.models import Challenge, Response, Team
from challenge.protocol import Dimension
from humdial.demo.answers import simulate_answers
from humdial.demo.challenges import import_corpus
from humdial.demo.corpus import TRACK1_TEAMS, build_track1
from humdial.demo.driven import drive_sample
from humdial.demo.progress import Step, progress
from humdial.demo.raters import simulate_raters
from judging.domain.judges import add_comparison, make_official, simulated_judge
from judging.domain.verdicts import draft_verdict
from judging.models import Judge, PairVerdict, Verdict
from scoring.domain.audit.samples import draw_audit_study
from scoring.domain.comparisons.tie_breaks import breakable_ties, declare_outcome, propose_tie_break, start_tie_break
from scoring.domain.judged_pairs import list_pairs
from scoring.domain.releases.freeze import freeze_release
from scoring.domain.releases.publication import publish_release, show_audit
from scoring.domain.results_cache import current_results

NAME = "Track I sample"
DIALOGUES = 24
# Each team's true quality of words, of tone and of sound. The first two are too close to tell apart.
QUALITIES = {
    "Aurora": (4.0, 3.9, 4.0),
    "Dune": (3.7, 3.9, 3.8),
    "Cinder": (3.9, 3.6, 3.9),
    "Ember": (3.4, 3.1, 2.5),
    "Basalt": (2.1, 2.5, 3.3),
}
DRIVEN = "Ember"  # It hands in no package, and is driven instead.
STRENGTHS = {team: 2 * fmean(qualities) for team, qualities in QUALITIES.items()}  # when heard side by side
STOCK_PHRASE_QUALITY = 2.1
FAVOURITE, FAVOUR = "Dune", 0.9  # the official judge overrates this team's words
FIRST_SIDE_LEAN = 0.5  # and of two replies it tends to choose the first


def build_track1_sample() -> Challenge:
    progress.step = Step.TRACK1_IMPORT
    with TemporaryDirectory() as folder:
        teams = [team for team in QUALITIES if team != DRIVEN]
        build_track1(Path(folder), DIALOGUES, teams=teams, zipped=False, light=True)
        challenge = import_corpus(NAME, "humdial-track1", Path(folder), {"Basalt": Team.Status.BASELINE})
    progress.step = Step.TRACK1_DRIVE
    drive_sample(challenge, DRIVEN)
    progress.step = Step.TRACK1_EVIDENCE
    official, second = simulated_judge("Simulated judge A"), simulated_judge("Simulated judge B")
    make_official(challenge, official)
    add_comparison(challenge, second)
    _simulate_verdicts(challenge, official, FAVOUR)
    _simulate_verdicts(challenge, second, 0)
    panels = {"zh": [Habit.HONEST] * 5, "en": [*[Habit.HONEST] * 3, Habit.RANDOM, Habit.HONEST]}
    simulate_raters(official_study(challenge), true_quality, panels, unrated=0.1, seed=1)
    judged = [each.key for each in challenge.protocol.dimensions_of(scored_by="judge")]
    audit = draw_audit_study(challenge, judged, clips_per_team=30, seed=1)
    simulate_raters(audit, true_quality, [Habit.HONEST] * 3, seed=2)
    Study.objects.filter(pk=audit.pk).update(state=Study.State.CLOSED)
    progress.step = Step.TRACK1_RELEASE
    _simulate_pair_verdicts(_break_first_tie(challenge), official)
    release = freeze_release(challenge, note="Simulated data.")
    publish_release(release, offer_archive=True)
    show_audit(release)
    return challenge


def true_quality(response: Response, dimension: str) -> float:
    team, key = response.team.name, response.item.key
    words, tone, sound = QUALITIES[team]
    if (int(key[-4:]) - 1) % 3 + 1 in TRACK1_TEAMS[team].stock_stories:
        words = STOCK_PHRASE_QUALITY
    typical = {"task3_d2": tone, "task3_d3": sound}.get(dimension, words)
    return random.Random(f"{team}/{key}/{dimension}").gauss(typical, 0.75)


def _break_first_tie(challenge: Challenge) -> Study:
    tied = [standing.team for standing in breakable_ties(current_results(challenge).results)[0]]
    proposal = propose_tie_break(challenge, list(challenge.teams.filter(name__in=tied).values_list("pk", flat=True)))
    tie_break = start_tie_break(challenge, proposal, proposal.plans[0].raters)
    simulate_answers(tie_break.study, STRENGTHS, list(challenge.raters.all()), seed=3)
    declare_outcome(tie_break)
    return tie_break.study


def _simulate_pair_verdicts(study: Study, judge: Judge) -> None:
    rng, verdicts = random.Random(judge.name), []
    for trial, _, digest in list_pairs(study, judge, active_trials(study)):
        sides = list(zip(trial.responses, trial.systems, strict=True))
        for (first, one), (second, other) in sides, sides[::-1]:
            lead = STRENGTHS[one] - STRENGTHS[other] + FIRST_SIDE_LEAN
            scores = {key: "A" if rng.gauss(lead, 1) > 0 else "B" for key in trial.dimensions}
            verdicts.append(PairVerdict(first_id=first, second_id=second, judge=judge, rubric=digest, scores=scores))
    PairVerdict.objects.bulk_create(verdicts)


def _simulate_verdicts(challenge: Challenge, judge: Judge, favour: float) -> None:
    rng, verdicts = random.Random(judge.name), []
    for response in Response.objects.filter(team__challenge=challenge).prefetch_related("team__challenge", "item"):
        if response.faults:
            continue
        bias = favour if response.team.name == FAVOURITE else 0
        dimensions = challenge.protocol.dimensions_of(response.item.task, "judge")
        scores = {
            each.key: _nearest(each, rng.gauss(true_quality(response, each.key) + bias, 0.4)) for each in dimensions
        }
        reasons = {each.key: _reason(each, scores[each.key], response.item.language) for each in dimensions}
        verdicts.append(draft_verdict(response, judge, scores, reasons))
    Verdict.objects.bulk_create(verdicts)


def _nearest(dimension: Dimension, value: float) -> float:
    return float(min(dimension.values, key=lambda level: abs(level - value)))


def _reason(dimension: Dimension, score: float, language: str) -> str:
    level = next(level for level in dimension.levels if level.value == score)
    return ("（模拟）" if language == "zh" else "Simulated: ") + level.text.pick(language)
