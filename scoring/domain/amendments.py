"""What another protocol text, or another change, would do to a challenge's evidence, finals and ranks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from challenge.common.problems import Message, Problem
from challenge.domain.challenges import replace_protocol
from challenge.domain.changes import describe_protocol_changes
from challenge.models import Challenge
from challenge.protocol import Protocol, find_protocol_warnings
from challenge.storage.consistency import lock
from judging.domain.verdicts import counting_verdicts
from scoring.aggregators.base import aggregate
from scoring.aggregators.results import Results
from scoring.aggregators.snapshot import Snapshot
from scoring.domain.evidence import gather_snapshot
from scoring.domain.result_formats import format_value


@dataclass(frozen=True)
class Outcome:
    final: float | None
    shown: str  # the final as the leaderboard writes it
    rank: int | None
    provisional: bool
    withheld: Message | None


@dataclass(frozen=True)
class TeamEffect:
    team: str
    before: Outcome
    after: Outcome


@dataclass(frozen=True)
class Amendment:
    changes: list[Message]
    verdicts_out_of_force: int
    verdicts_back_in_force: int
    measurements_out_of_force: int
    ratings_out_of_force: int
    ratings_under_old_rubric: int  # They go on counting, though raters are asked something else from now on.
    removes_testset: bool
    figures_change: bool
    teams: list[TeamEffect]
    warnings: list[Problem]  # about the new text

    @property
    def effects(self) -> list[Message]:
        """The consequences of the change, as sentences for the organizer to confirm."""
        counted = [
            Message(
                "Verdicts taken out of force: %(count)s. Their replies are unscored until they are judged again.",
                count=self.verdicts_out_of_force,
            ),
            Message("Earlier verdicts that count again: %(count)s.", count=self.verdicts_back_in_force),
            Message(
                "Measurements taken out of force: %(count)s. The next run measures again.",
                count=self.measurements_out_of_force,
            ),
            Message("Ratings that no longer count: %(count)s.", count=self.ratings_out_of_force),
            Message(
                "Ratings that were given under the earlier wording, and still count: %(count)s.",
                count=self.ratings_under_old_rubric,
            ),
        ]
        effects = [message for message in counted if message.params["count"]]
        if self.removes_testset:
            effects.append(Message("The change affects how files are read, so import the test set again."))
        return effects + self.effects_on_figures

    @property
    def effects_on_figures(self) -> list[Message]:
        if any(team.before.rank != team.after.rank for team in self.teams):
            return [Message("The ranking changes.")]
        return [Message("Figures on the leaderboard change.")] if self.figures_change else []


@dataclass(frozen=True)
class _State:
    source: str
    protocol: Protocol
    has_testset: bool
    snapshot: Snapshot
    verdicts: set[int]


def preview_amendment(challenge: Challenge, source: str, *, file: str = "") -> Amendment:
    """Nothing is changed. Raises InputError for a text that could not be saved."""
    return preview_change(challenge, lambda trial: replace_protocol(trial, source, file=file))


def preview_change(challenge: Challenge, change: Callable[[Challenge], object]) -> Amendment:
    """The change is made and rolled back, so the preview cannot differ from what saving does.

    Scoring comes after that, as writers wait for the transaction.
    """
    with transaction.atomic():
        trial = lock(challenge)
        old = _read_state(trial)
        change(trial)
        new = _read_state(trial)
        transaction.set_rollback(True)
    before, after = (aggregate(state.protocol, state.snapshot, intervals=False) for state in (old, new))
    teams = [
        TeamEffect(each.team, _outcome(before, each.team), _outcome(after, each.team)) for each in before.standings
    ]
    reworded = _reworded_dimensions(old.protocol, new.protocol)
    ratings = new.snapshot.counted_opinions()
    return Amendment(
        changes=describe_protocol_changes(old.source, new.source),
        verdicts_out_of_force=len(old.verdicts - new.verdicts),
        verdicts_back_in_force=len(new.verdicts - old.verdicts),
        measurements_out_of_force=max(0, len(old.snapshot.measurements) - len(new.snapshot.measurements)),
        ratings_out_of_force=max(0, len(old.snapshot.counted_opinions()) - len(ratings)),
        ratings_under_old_rubric=sum(rating.dimension in reworded for rating in ratings),
        removes_testset=old.has_testset and not new.has_testset,
        figures_change=_figures(before) != _figures(after),
        teams=teams,
        warnings=find_protocol_warnings(new.protocol),
    )


def _read_state(challenge: Challenge) -> _State:
    verdicts = {verdict.id for verdict in counting_verdicts(challenge).values()}
    has_testset = bool(challenge.testset_digest)
    return _State(challenge.protocol_source, challenge.protocol, has_testset, gather_snapshot(challenge), verdicts)


def _outcome(results: Results, team: str) -> Outcome:
    standing = results.standing(team)
    if standing is None:  # It has no reply left that counts.
        return Outcome(None, "–", None, False, None)
    shown = format_value(standing.final, results.columns[0])
    return Outcome(standing.final, shown, standing.rank, standing.provisional, standing.withheld)


def _figures(results: Results) -> dict[Any, float | None]:
    """Only figures that have a value, so that a change has no effect while nothing is scored."""
    values: dict[Any, float | None] = {standing.team: standing.final for standing in results.standings}
    for standing in results.standings:
        for scope, figures in standing.figures.items():
            values |= {(standing.team, scope, key): figure.value for key, figure in figures.items()}
    return {key: value for key, value in values.items() if value is not None}


def _reworded_dimensions(old: Protocol, new: Protocol) -> set[str]:
    earlier = {each.key: (each.question, each.levels) for each in old.dimensions}
    return {each.key for each in new.dimensions if earlier.get(each.key) != (each.question, each.levels)}
