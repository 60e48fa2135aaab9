"""What changed between two releases, and which change in the evidence lies behind it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from challenge.problems import Message
from challenge.textfiles import digest_of
from scoring.exports.method import full_title
from scoring.exports.record import Record
from scoring.maths.rounding import round_half_up
from scoring.results import FINAL, Column, Results, Standing

Fingerprint = dict[str, Any]


@dataclass(frozen=True)
class Move:
    column: Column
    before: float | None
    after: float | None

    @property
    def title(self) -> str:
        return full_title(self.column)


@dataclass(frozen=True)
class TeamChange:
    team: str
    before: Standing | None
    after: Standing | None
    moves: list[Move]
    causes: list[Message]


@dataclass(frozen=True)
class Changes:
    causes: list[Message]  # those that touch every team
    teams: list[TeamChange]


def take_fingerprint(record: Record) -> Fingerprint:
    """Counts and hashes of each team's evidence: enough to say what differs, without opening either archive."""
    snapshot = record.snapshot
    rows: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for rating in snapshot.ratings:
        if rating.purpose == "official" and rating.kind == "real":
            counts[rating.team]["ratings"] += rating.excluded != "superseded"
            counts[rating.team]["corrected"] += rating.excluded == "superseded"
            counts[rating.team]["excluded"] += rating.excluded in ("rater excluded", "clip excluded")
    for verdict in snapshot.verdicts:
        counts[verdict.team]["overruled"] += verdict.source == "overruling"
        if verdict.official and verdict.scores:
            rows[verdict.team]["verdicts"].append([verdict.item, verdict.scores])
            counts[verdict.team]["judged"] += 1
    for measurement in snapshot.measurements:
        rows[measurement.team]["measurements"].append([measurement.item, measurement.values])
    for response in snapshot.responses:
        rows[response.team]["faults"].append([response.item, response.faults])
    return {
        "protocol": digest_of(record.protocol_source),
        "testset": digest_of([[item.id, item.details] for item in snapshot.items]),
        "judges": sorted({verdict.judge for verdict in snapshot.verdicts if verdict.official and verdict.judge}),
        "teams": {
            team.name: {
                "submission": team.details.get("digest"),
                **counts[team.name],
                **{kind: digest_of(found) for kind, found in rows[team.name].items()},
            }
            for team in snapshot.teams
        },
    }


def find_changes(before: Results, before_print: Fingerprint, after: Results, after_print: Fingerprint) -> Changes:
    teams = []
    for name in dict.fromkeys(standing.team for standing in [*after.standings, *before.standings]):
        old, new = before.standing(name), after.standing(name)
        if old is None or new is None:
            cause = Message("It was added.") if old is None else Message("It was removed.")
            teams.append(TeamChange(name, old, new, [], [cause]))
            continue
        moves = list(_moves(after.columns, old, new))
        causes = list(_team_causes(before_print["teams"][name], after_print["teams"][name]))
        if old.status != new.status:
            causes.append(Message("Its status changed."))
        if not causes and (moves or old.rank != new.rank):
            causes.append(Message("Its own evidence is the same; this follows from the other changes."))
        if causes:
            teams.append(TeamChange(name, old, new, moves, causes))
    return Changes(list(_general_causes(before_print, after_print)), teams)


def _moves(columns: list[Column], old: Standing, new: Standing) -> Iterator[Move]:
    """The figures that differ as they are shown."""
    for column in columns:
        before, after = (s.final if column.key == FINAL else s.figure(column.key).value for s in (old, new))
        shown = {None if value is None else round_half_up(value, column.decimals) for value in (before, after)}
        if column.headline and len(shown) > 1:
            yield Move(column, before, after)


def _general_causes(before: Fingerprint, after: Fingerprint) -> Iterator[Message]:
    if before["protocol"] != after["protocol"]:
        yield Message("The protocol changed.")
    if before["testset"] != after["testset"]:
        yield Message("The test set changed.")
    if before["judges"] != after["judges"]:
        old, new = (", ".join(each["judges"]) or "–" for each in (before, after))
        yield Message("The official judge changed from %(old)s to %(new)s.", old=old, new=new)


def _team_causes(before: Fingerprint, after: Fingerprint) -> Iterator[Message]:
    def growth(name: str) -> int:
        return int(after.get(name, 0) - before.get(name, 0))

    def differs(name: str) -> bool:
        return before.get(name) != after.get(name)

    if differs("submission"):
        yield Message("Another version of its submission counts.")
    elif differs("faults"):
        yield Message("An organizer ruled on a penalty.")
    if growth("ratings") > 0:
        yield Message("Ratings added: %(count)s.", count=growth("ratings"))
    if growth("corrected") > 0:
        yield Message("Ratings corrected: %(count)s.", count=growth("corrected"))
    if growth("excluded") > 0:
        yield Message("Ratings excluded: %(count)s.", count=growth("excluded"))
    if growth("excluded") < 0:
        yield Message("Ratings that count again: %(count)s.", count=-growth("excluded"))
    if growth("overruled") > 0:
        yield Message("Verdicts overruled by a person: %(count)s.", count=growth("overruled"))
    if growth("judged") > 0:
        yield Message("Replies newly judged: %(count)s.", count=growth("judged"))
    elif differs("verdicts") and not growth("overruled"):
        yield Message("Some replies have other verdicts.")
    if differs("measurements"):
        yield Message("Some replies were measured anew.")
