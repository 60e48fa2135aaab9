"""What a reader of Equation 2's results must be told, and why a final is withheld."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import isnan

from challenge.common.problems import Message
from challenge.readers.drive_record import HARMLESS_LATENESS
from scoring.aggregators.duplex.options import ANCHOR_PRESETS
from scoring.aggregators.results import Note, Standing
from scoring.aggregators.snapshot import ELIMINATED, Team
from scoring.maths.duplex.languages import LanguageFigures
from scoring.maths.equation2 import Components, Field, Finals, Rules

FEW_ITEMS = 10
DOUBTFUL_SILENCE = 10  # per cent of a team's outputs

NO_SUBMISSION = Message("This team has no submission yet.")
PILOT = Message("This is a pilot: it lacks some tasks or languages, so it gives no final.")
ONSET_NOTES = {
    "words": Message("First response delay and waiting use the word times that were supplied for every team."),
    "vad": Message("First response delay and waiting use the speech detector's first onset, for every team alike."),
}


def why_withheld(
    standing: Standing, missing: Sequence[str], unscored: int, finals: Finals, field: Field, rules: Rules
) -> Message | None:
    """`missing` names the team's components that are undefined."""
    if standing.status == ELIMINATED:
        return Message("This team was not shortlisted, so it has no final.")
    if unscored:
        return Message("%(count)s outputs have yet to be measured or labelled. Start a run.", count=unscored)
    if list(missing) == ["delay"]:
        return Message("This team has no delay in at least one language, so its delay score is undefined.")
    if missing:
        return Message("There is no value for: %(components)s.", components=", ".join(missing))
    if field.baseline is None and rules.pinned_baseline is None:
        return Message("The delay score needs a baseline. Give one team that status, or pin the anchors.")
    if isnan(finals.baseline) or isnan(finals.fastest):
        return Message("The delay score needs the baseline's delay, which is not known.")
    if not 0 < finals.fastest < finals.baseline:
        return Message("No ranked team is faster than the baseline, so the delay score is undefined. Pin the anchors.")
    return None


def anchor_notes(finals: Finals, rules: Rules) -> Iterator[Note]:
    if finals.fastest < finals.baseline:
        values = {
            "fastest": f"{finals.fastest:.3f}",
            "baseline": f"{finals.baseline:.3f}",
            "points": f"{rules.baseline_points:g}",
        }
        yield Note(
            Message("A delay of %(fastest)s s scores 100 points, and %(baseline)s s scores %(points)s.", **values)
        )
    if (rules.pinned_fastest, rules.pinned_baseline) == ANCHOR_PRESETS["2026"]:
        yield Note(Message("The delay score's anchors are pinned to those of 2026."))
    elif rules.pinned_fastest or rules.pinned_baseline:
        yield Note(Message("An organizer pinned the delay score's anchors."))


def moving_anchor_notes(unmeasured: Sequence[str], rules: Rules) -> Iterator[Note]:
    if unmeasured and not (rules.pinned_fastest and rules.pinned_baseline):
        message = Message(
            "Until these teams are measured in full, every delay score may still move: %(teams)s.",
            teams=", ".join(unmeasured),
        )
        yield Note(message, warning=True)


def estimate_notes(estimated: int, labelled: int) -> Iterator[Note]:
    if estimated:
        message = Message(
            "These results are an estimate: %(count)s of %(total)s behaviour labels come from timing rules, "
            "not from a judge.",
            count=estimated,
            total=labelled,
        )
        yield Note(message, warning=True)


def driven_late(teams: Sequence[Team]) -> dict[str, float]:
    """The driver's worst lateness in seconds, for each team whose delays it may have lengthened."""
    worst = {team.name: team.details.get("drive", {}).get("worst_lateness") or 0 for team in teams}
    return {name: seconds for name, seconds in worst.items() if seconds > HARMLESS_LATENESS}


def hardware_notes(teams: Sequence[Team]) -> Iterator[Note]:
    if late := driven_late(teams):
        message = Message(
            "The driver sent some audio late, so delays may be too long by as much: %(teams)s.",
            teams=", ".join(f"{name} ({seconds:.2f} s)" for name, seconds in late.items()),
        )
        yield Note(message, warning=True)
    if own := [team.name for team in teams if team.details.get("drive", {}).get("clock") == "system"]:
        message = Message(
            "These were run as commands and kept their own clock, so the driver did not measure their delays: "
            "%(teams)s.",
            teams=", ".join(own),
        )
        yield Note(message)
    setups: dict[tuple[str, ...], list[Team]] = {}
    for team in teams:
        setups.setdefault(tuple(" ".join(part.casefold().split()) for part in _setup(team)), []).append(team)
    if len(setups) > 1:
        # Notes are published, so this names the hardware and not the people.
        listed = "; ".join(
            f"{', '.join(team.name for team in alike)} ({_setup(alike[0])[0] or '?'})" for alike in setups.values()
        )
        message = Message(
            "Delays are comparable only on equal hardware, but these were run in different places or by different "
            "people: %(setups)s.",
            setups=listed,
        )
        yield Note(message, warning=True)
    elif len(teams) > 1 and not _setup(teams[0])[0]:
        yield Note(Message("Delays are comparable only on equal hardware, and none was recorded for the submissions."))


def _setup(team: Team) -> tuple[str, str]:
    return team.details.get("hardware") or "", team.details.get("run_by") or ""


def coverage_notes(expected: Sequence[str], sizes: Mapping[str, int]) -> Iterator[Note]:
    """`expected` and the keys of `sizes` name scenarios as language/key."""
    if absent := [name for name in expected if name not in sizes]:
        message = Message(
            "The test set has no items for these, so they are left out: %(names)s.", names=", ".join(absent)
        )
        yield Note(message, warning=True)
    if min(sizes.values()) < FEW_ITEMS:
        yield Note(Message("Some scenarios have fewer than %(count)s items, so intervals are rough.", count=FEW_ITEMS))


def silence_notes(silent_rates: Mapping[str, float | None]) -> Iterator[Note]:
    if teams := [f"{team} ({rate:.3g}%)" for team, rate in silent_rates.items() if rate and rate >= DOUBTFUL_SILENCE]:
        message = Message(
            "No speech was found in many outputs of: %(teams)s. Listen to some: noise, or audio at a wrong sample "
            "rate, counts as silence.",
            teams=", ".join(teams),
        )
        yield Note(message, warning=True)


def left_out_notes(count: int) -> Iterator[Note]:
    """Notes are published, and an item's real name would tell the scenario behind its blind one."""
    if count:
        yield Note(Message("Items left out for every team: %(count)s.", count=count))


def table_notes(expected: Sequence[str], given: Sequence[str], overall: Components) -> Iterator[Note]:
    """What is doubtful in a table of components. `expected` and `given` are languages."""
    percentages = [value for value in (*overall.interruption, *overall.rejection) if not isnan(value)]
    if percentages and max(percentages) <= 1:
        message = Message("Interruption and rejection are read as percentages, but none is above 1. Write 0.8 as 80.")
        yield Note(message, warning=True)
    if given and (absent := [code for code in expected if code not in given]):
        message = Message("The table has no values in: %(codes)s. The finals leave that out.", codes=", ".join(absent))
        yield Note(message, warning=True)


def missing_delay_notes(team: str, index: int, languages: Mapping[str, LanguageFigures]) -> Iterator[Note]:
    lacking: Counter[str] = Counter()
    for language, figures in languages.items():
        for scenario, each in figures.scenarios.items():
            latencies = [each.stop_latency, each.response_latency] if scenario.has_latencies else []
            lacking[language] += any(isnan(delay[index]) for delay in [each.first_response_delay, *latencies])
    if lacking.total():
        message = Message(
            "%(team)s lacks a delay value in some scenarios (%(counts)s), which are left out of that mean. "
            "Each language's tables by scenario show a dash there.",
            team=team,
            counts=", ".join(f"{language}: {count}" for language, count in lacking.items() if count),
        )
        yield Note(message)
