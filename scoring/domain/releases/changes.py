"""What changed between two releases, and which change in the evidence lies behind it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from challenge.common.problems import Message
from challenge.common.text import digest_of
from scoring.aggregators.results import FINAL, Column, Results, Standing
from scoring.aggregators.snapshot import Snapshot
from scoring.domain.exports.method import full_title
from scoring.domain.exports.record import Record
from scoring.domain.result_formats import round_value

Fingerprint = dict[str, Any]
FINGERPRINT_VERSION = 3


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
            _count_rating(counts[rating.team], rating.excluded)
        if rating.counts:
            rows[rating.team]["counted"].append([rating.item, rating.dimension, rating.rater, rating.score])
    for answer in (answer for test in snapshot.comparisons if test.official for answer in test.answers):
        for team in answer.systems if answer.kind == "real" else ():
            _count_rating(counts[team], answer.excluded)
            if answer.stands:
                rows[team]["counted"].append(
                    [answer.item, answer.dimension, answer.rater, answer.systems, answer.scores]
                )
    judged = {dimension.key for dimension in record.protocol.dimensions_of(scored_by="judge")}
    for (team, item), scores in snapshot.official_scores().items():
        rows[team]["verdicts"] += [[item, key, score] for key, score in scores.items() if key in judged]
        counts[team]["judged"] += bool(judged & scores.keys())
    overrulings = _list_overrulings(snapshot)
    for team, _ in snapshot.excluded_clips:
        counts[team]["clips"] += 1
    for measurement in snapshot.measurements:
        rows[measurement.team]["measurements"].append([measurement.item, measurement.scorer, measurement.values])
    for response in snapshot.responses:
        rows[response.team]["faults"] += [[response.item, fault] for fault in response.faults]
    return {
        "version": FINGERPRINT_VERSION,
        "protocol": digest_of(record.protocol_source),
        "testset": digest_of([[item.id, item.details] for item in snapshot.items]),
        "errata": [
            [each["kind"], each["known_as"], position]
            for position, each in enumerate(snapshot.errata)
            if not each["undone"]
        ],
        "judges": sorted({verdict.judge for verdict in snapshot.verdicts if verdict.official and verdict.judge}),
        "teams": {
            team.name: {
                "submission": team.details.get("digest"),
                "overrulings": overrulings.get(team.name, {}),
                **counts[team.name],
                **{kind: _digest_rows(found) for kind, found in rows[team.name].items() if found},
            }
            for team in snapshot.teams
        },
    }


def _count_rating(counts: Counter[str], excluded: str) -> None:
    counts["ratings"] += excluded != "superseded"
    counts["corrected"] += excluded == "superseded"
    counts["excluded"] += excluded in ("rater excluded", "clip excluded")


def _list_overrulings(snapshot: Snapshot) -> dict[str, dict[str, list[str]]]:
    """By team and item, the state of each overruling. None is ever deleted, so its position identifies it."""
    states: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for verdict in snapshot.verdicts:
        if verdict.source == "overruling":
            # The status of a withdrawn overruling is "replaced" if its reply has been replaced too.
            withdrawn = verdict.status == "withdrawn" or "withdrawal" in (verdict.details or {})
            state = "counts" if verdict.official else "withdrawn" if withdrawn else "unused"
            states[verdict.team].setdefault(verdict.item, []).append(state)
    return states


def _digest_rows(rows: list[list[Any]]) -> str:
    """The hash ignores the rows' order, and takes 4 and 4.0 as equal. The last cell of a row is its value."""
    rows = sorted(rows, key=lambda row: row[:-1])
    return digest_of([[*name, float(value) if isinstance(value, int) else value] for *name, value in rows])


def find_changes(
    before: Results,
    before_print: Fingerprint,
    after: Results,
    after_print: Fingerprint,
    former_names: Mapping[str, str] | None = None,
) -> Changes:
    """`former_names` gives, by a team's name in `after`, its name in `before`."""
    # Hashes that were taken in different ways would all differ, so then only the figures are compared.
    comparable = before_print.get("version") == after_print.get("version") == FINGERPRINT_VERSION
    same_items = before_print["testset"] == after_print["testset"]
    teams = []
    for old, new in _pair_teams(before, after, former_names or {}):
        if old is None or new is None:
            cause = Message("It was added.") if old is None else Message("It was removed.")
            teams += [TeamChange(standing.team, old, new, [], [cause]) for standing in (old, new) if standing]
            continue
        moves = list(_moves(after.columns, old, new))
        prints = before_print["teams"][old.team], after_print["teams"][new.team]
        causes = list(_team_causes(*prints, same_items)) if comparable else []
        if old.status != new.status:
            causes.append(Message("Its status changed."))
        if comparable and not causes and (moves or old.rank != new.rank):
            causes.append(Message("Its own evidence is the same; this follows from the other changes."))
        if old.team != new.team:
            causes.insert(0, Message("It was renamed from “%(name)s”.", name=old.team))
        if causes or moves or old.rank != new.rank:
            teams.append(TeamChange(new.team, old, new, moves, causes))
    return Changes(list(_general_causes(before_print, after_print)), teams)


def _pair_teams(
    before: Results, after: Results, former_names: Mapping[str, str]
) -> Iterator[tuple[Standing | None, Standing | None]]:
    """A team with no known former name is paired by its name, unless another team is known to have had that."""
    unpaired = {standing.team: standing for standing in before.standings}
    known = {name: unpaired.pop(former, None) for name, former in former_names.items()}
    for new in after.standings:
        yield known.get(new.team) or unpaired.pop(new.team, None), new
    for old in unpaired.values():
        yield old, None


def _moves(columns: list[Column], old: Standing, new: Standing) -> Iterator[Move]:
    """The headline figures that differ after rounding."""
    for column in columns:
        before, after = (s.final if column.key == FINAL else s.figure(column.key).value for s in (old, new))
        if column.headline and round_value(before, column) != round_value(after, column):
            yield Move(column, before, after)


def _general_causes(before: Fingerprint, after: Fingerprint) -> Iterator[Message]:
    if before["protocol"] != after["protocol"]:
        yield Message("The protocol changed.")
    if before["testset"] != after["testset"]:
        yield Message("The test set changed.")
    yield from _errata_causes(before.get("errata", []), after.get("errata", []))
    if before["judges"] != after["judges"]:
        old, new = (", ".join(each["judges"]) or "–" for each in (before, after))
        yield Message("The official judge changed from %(old)s to %(new)s.", old=old, new=new)


def _errata_causes(before: list[list[Any]], after: list[list[Any]]) -> Iterator[Message]:
    """Items bear the names that teams know, as this may be public."""

    def names(kind: str, now: list[list[Any]], other: list[list[Any]]) -> set[str]:
        return {each[1] for each in now if each[0] == kind and each not in other}

    withdrawn, restored = names("withdrawal", after, before), names("withdrawal", before, after)
    if items := withdrawn - restored:
        yield Message("Items withdrawn: %(items)s.", items=", ".join(sorted(items)))
    if items := restored - withdrawn:
        yield Message("Items that count again: %(items)s.", items=", ".join(sorted(items)))
    if items := names("correction", after, before):
        yield Message("Items corrected: %(items)s.", items=", ".join(sorted(items)))
    if items := names("correction", before, after):
        yield Message("Corrections undone: %(items)s.", items=", ".join(sorted(items)))


def _team_causes(before: Fingerprint, after: Fingerprint, same_items: bool) -> Iterator[Message]:
    def growth(name: str) -> int:
        return int(after.get(name, 0) - before.get(name, 0))

    def differs(name: str) -> bool:
        return before.get(name) != after.get(name)

    if differs("submission"):
        yield Message("Another version of its submission counts.")
    elif differs("faults") and same_items:
        yield Message("An organizer ruled on a penalty.")
    if growth("ratings") > 0:
        yield Message("Ratings added: %(count)s.", count=growth("ratings"))
    if growth("corrected") > 0:
        yield Message("Ratings corrected: %(count)s.", count=growth("corrected"))
    if growth("excluded") > 0:
        yield Message("Ratings excluded: %(count)s.", count=growth("excluded"))
    if growth("excluded") < 0:
        yield Message("Ratings that count again: %(count)s.", count=-growth("excluded"))
    if growth("clips") > 0:
        yield Message("Clips excluded: %(count)s.", count=growth("clips"))
    if growth("clips") < 0:
        yield Message("Clips that count again: %(count)s.", count=-growth("clips"))
    if differs("counted") and not any(map(growth, ("ratings", "corrected", "excluded"))):
        yield Message("Other ratings count.")
    overrulings = list(_overruling_causes(before["overrulings"], after["overrulings"]))
    yield from overrulings
    if growth("judged") > 0:
        yield Message("Replies newly judged: %(count)s.", count=growth("judged"))
    elif growth("judged") < 0:
        yield Message("Replies that no longer have a verdict: %(count)s.", count=-growth("judged"))
    elif differs("verdicts") and not overrulings:
        yield Message("Some replies have other verdicts.")
    if differs("measurements"):
        yield Message("Some replies have other measurements.")


def _overruling_causes(before: dict[str, list[str]], after: dict[str, list[str]]) -> Iterator[Message]:
    """Each overruling is followed by itself, so that a withdrawn one and a new one do not cancel out."""
    new = withdrawn = lapsed = revived = 0
    for item in before.keys() | after.keys():
        steps = list(zip_longest(before.get(item, []), after.get(item, [])))
        is_new, is_withdrawn = (None, "counts") in steps, ("counts", "withdrawn") in steps
        new += is_new
        withdrawn += is_withdrawn
        lapsed += not is_new and (("counts", "unused") in steps or ("counts", None) in steps)
        revived += ("unused", "counts") in steps
    if new:
        yield Message("Verdicts overruled by a person: %(count)s.", count=new)
    if withdrawn:
        yield Message("Overrulings withdrawn: %(count)s.", count=withdrawn)
    if lapsed:
        yield Message("Overrulings that no longer apply: %(count)s.", count=lapsed)
    if revived:
        yield Message("Overrulings that apply again: %(count)s.", count=revived)
