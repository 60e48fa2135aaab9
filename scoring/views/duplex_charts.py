"""The charts of the full-duplex pages, from each team's records."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from challenge.models import Challenge, Team
from challenge.protocol import Task
from challenge.ui.charts import Boxes, Cell, Chart, HeatMap, Sample, Shares
from challenge.ui.tags.text import say
from scoring.aggregators.duplex.assessment import Assessment
from scoring.aggregators.duplex.options import task_rules
from scoring.domain.duplex.badges import label_levels, label_title
from scoring.domain.duplex.profile import ACID_CELLS, STATES, StateSummary, score_acid_cells
from scoring.domain.duplex.records import Record
from scoring.maths.duplex.states import MODEL_TRANSITIONS, State
from scoring.maths.duplex.tallies import Span

ByTeam = Mapping[Team, Sequence[Record]]


def items_url(challenge: Challenge, **query: object) -> str:
    return f"{reverse('duplex-items', args=[challenge.slug])}?{urlencode({k: v for k, v in query.items() if v})}"


def success_map(challenge: Challenge, by_team: ByTeam, language: str) -> HeatMap:
    rules = task_rules(challenge.protocol)
    tasks = [task for task in challenge.protocol.tasks if rules[task.key].success or rules[task.key].success_measure]

    def cell(team: Team, task: Task, percent: float | None) -> Cell:
        if percent is None:
            return Cell(None)
        show = "failures" if percent < 100 else ""
        return Cell(percent, items_url(challenge, team=team.pk, scenario=task.key, language=language, show=show))

    rates = {team: _success_rates(records) for team, records in by_team.items()}
    return HeatMap(
        _("Success by team and scenario"),
        [team.name for team in by_team],
        [say(task.title) for task in tasks],
        [[cell(team, task, rates[team].get(task.key)) for task in tasks] for team in by_team],
        domain=(0, 100),
        centre=50,
        digits=0,
        unit="%",
        note=_("Choose a cell to see its failures."),
    )


def _success_rates(records: Iterable[Record]) -> dict[str, float]:
    """As on the leaderboard: each language weighs the same, and a system that never spoke has not waited."""
    flags: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        outcome = record.assessment.outcome
        if outcome.success is not None:
            flags[record.task][record.language].append(outcome.success)
        elif outcome.left_out:
            flags[record.task].setdefault(record.language, [])
    return {task: 100 * fmean(fmean(each or [0]) for each in found.values()) for task, found in flags.items()}


def label_shares(challenge: Challenge, by_team: ByTeam) -> Iterator[Chart]:
    """One chart for each wanted label, so that the right answer is the same colour along a whole chart."""
    levels, rules = label_levels(challenge.protocol), task_rules(challenge.protocol)
    parts = [say(label_title(label, levels)) for label in levels]
    for wanted, title in zip(levels, parts, strict=True):
        tasks = {key for key, each in rules.items() if each.wanted_label == wanted}
        counts = {
            team: Counter(record.assessment.label for record in records if record.task in tasks)
            for team, records in by_team.items()
        }
        samples = [Sample(team.name, [found[label] for label in levels]) for team, found in counts.items()]
        if any(sum(sample.values) for sample in samples):
            yield Shares(_("Labels where “%(label)s” is right") % {"label": title}, parts, samples)


def _lengths(intervals: Iterable[Span]) -> list[float | None]:
    return [end - start for start, end in intervals]


def _boxes(by_team: ByTeam, title: str, note: str, of: Callable[[Assessment], Iterable[float | None]]) -> list[Chart]:
    samples = [
        Sample(team.name, [value for record in records for value in of(record.assessment) if value is not None])
        for team, records in by_team.items()
    ]
    return [Boxes(title, samples, unit=" s", note=note)] if any(sample.values for sample in samples) else []


def official_latencies(by_team: ByTeam) -> list[Chart]:
    return [
        *_boxes(
            by_team,
            _("First response delay"),
            _("From the end of the request to the system's first word."),
            lambda each: [each.outcome.first_response_delay],
        ),
        *_boxes(
            by_team,
            _("Stop latency"),
            _("The length of each stretch in which both speak."),
            lambda each: _lengths(each.outcome.stop_intervals),
        ),
        *_boxes(
            by_team,
            _("Response latency"),
            _("From each end of the user's speech to the system's next start."),
            lambda each: _lengths(each.outcome.response_intervals),
        ),
    ]


def event_latencies(by_team: ByTeam) -> list[Chart]:
    kinds = {"stopped": _("Gave way"), "never_stopped": _("Never stopped"), "already_silent": _("Already silent")}
    counts: dict[Team, Counter[str]] = {
        team: Counter(record.assessment.reaction.kind for record in records if record.assessment.reaction)
        for team, records in by_team.items()
    }
    if not any(counts.values()):
        return []
    samples = [Sample(team.name, [found[kind] for kind in kinds]) for team, found in counts.items()]
    note = _("A system that is still talking 1 s after the event has never stopped.")
    return [
        Shares(_("Reaction to the event"), list(kinds.values()), samples, note=note),
        *_boxes(
            by_team,
            _("Time to stop"),
            _("From the start of the event, where the system gave way."),
            lambda each: [each.reaction.time_to_stop] if each.reaction else [],
        ),
        *_boxes(
            by_team,
            _("Time to respond"),
            _("From the end of the event to the system's next start."),
            lambda each: [each.reaction.time_to_respond] if each.reaction else [],
        ),
    ]


def acid_map(challenge: Challenge, by_team: ByTeam) -> HeatMap:
    rules = task_rules(challenge.protocol)
    results = [score_acid_cells(records, rules).values() for records in by_team.values()]
    return HeatMap(
        _("Success on the six acid-test cells"),
        [team.name for team in by_team],
        [format_html('<span class="nowrap">{}<br>{}</span>', say(title), cell) for cell, title in ACID_CELLS.items()],
        [[Cell(each.percent, text="" if each.items else _("untested")) for each in row] for row in results],
        domain=(0, 100),
        centre=50,
        digits=0,
        unit="%",
        note=_(
            "Silence fails a cell. Where no scenario tests the first two, first replies do: "
            "they must start after the request, and for a latched turn within 200 ms of it."
        ),
    )


def transition_map(summary: StateSummary) -> HeatMap:
    def cell(source: State, target: State) -> Cell:
        count = summary.transitions[source, target]
        if (source, target) in MODEL_TRANSITIONS:
            return Cell(count)
        return Cell(-count, text=f"{count} *") if count else Cell(None)

    most = max(summary.transitions.values(), default=1)
    return HeatMap(
        _("Transitions between states"),
        [say(title) for title in STATES.values()],
        [f"→ {say(title)}" for title in STATES.values()],
        [[cell(source, target) for target in STATES] for source in STATES],
        domain=(-most, most),
        centre=0,
        digits=0,
        note=_("* Outside the model's eleven transitions, such as cutting in on the user. These are not failures."),
    )
