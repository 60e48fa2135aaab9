"""Find the clip and the rater that each row of a ratings table means."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from annotation.exchange.scales import dimension_names, find_level
from annotation.models import Clip, Kind, Rater, Study
from annotation.ratings import NewRating
from annotation.ratingtables.reading import UNNAMED_DIMENSION, RatingRow
from challenge.models import Item, Response, Team
from challenge.names import clean_name, fold
from challenge.problems import InputError, Message, Problem, Report, Severity
from challenge.protocol import Dimension
from challenge.tables.headers import Vocabulary


@dataclass(frozen=True)
class Matched:
    """Save `new_raters` before recording the ratings, some of which are theirs."""

    ratings: list[NewRating]
    new_raters: list[Rater]


class _LeftOut(Exception):
    """The row is understood, but its score has no place in the study."""

    def __init__(self, message: Message) -> None:
        self.message = message


def match_rows(study: Study, rows: Sequence[RatingRow], report: Report) -> Matched:
    """A problem that many rows share is reported once, at the first of them."""
    matcher = _Matcher(study, {row.rater for row in rows})
    alike: dict[tuple[Severity, str], list[Problem]] = defaultdict(list)
    for row in rows:
        try:
            matcher.add(row)
        except (InputError, _LeftOut) as error:
            severity: Severity = "warning" if isinstance(error, _LeftOut) else "error"
            alike[severity, str(error.message)].append(Problem(severity, error.message, row.file, row.line))
    for first, *others in alike.values():
        message = first.message
        if others:
            message = Message("%(problem)s Scores affected: %(count)s.", problem=message, count=len(others) + 1)
        report.add([Problem(first.severity, message, first.file, first.line)])
    return matcher.result()


class _Matcher:
    def __init__(self, study: Study, rater_names: set[str]) -> None:
        challenge = study.challenge
        self.study, self.protocol = study, challenge.protocol
        self.dimensions = {dimension.key: dimension for dimension in self.protocol.dimensions}
        self.find_dimension = cache(dimension_names(self.protocol.dimensions).find)
        self.find_task = cache(Vocabulary({task.key: task.title.root.values() for task in self.protocol.tasks}).find)
        self.teams = {fold(team.name): team for team in challenge.teams.all()}
        self.raters = {(rater.name, rater.language): rater for rater in challenge.raters.all()}
        # A known rater may be typed in another case, but two spellings in one import are two people.
        self.known_as = {
            (fold(name), code): rater for (name, code), rater in self.raters.items() if name not in rater_names
        }
        self.languages_of: dict[str, set[str]] = defaultdict(set)
        for name, language in self.raters:
            self.languages_of[fold(name)].add(language)
        self.items: dict[str, list[Item]] = defaultdict(list)
        for item in challenge.items.only("challenge", "key", "language", "task", "left_out"):
            self.items[_item_name(item.key)].append(item)
        current = Response.objects.filter(team__challenge=challenge, current=True)
        self.faults = {(team, item): faults for team, item, faults in current.values_list("team", "item", "faults")}
        real = study.clips.filter(kind=Kind.REAL, response__current=True)
        self.clips = {(clip.team_id, clip.item_id): clip for clip in real}
        self.scores: dict[tuple[str, int], dict[str, RatingRow]] = defaultdict(dict)
        self.people: dict[tuple[str, int], tuple[Rater, Clip]] = {}

    def add(self, row: RatingRow) -> None:
        if row.kind != "human":
            raise _LeftOut(Message("A judge's scores are not ratings, and were left out."))
        dimension = self._dimension(row)
        team, item = self._team(row), self._item(row, dimension)
        find_level(dimension, row.score, row.file, row.line)
        clip = self._clip(team, item, dimension)
        rater = self._rater(clean_name(row.rater), item.language)
        key = (rater.name, clip.pk)
        self.people[key] = (rater, clip)
        earlier = self.scores[key].setdefault(dimension.key, row)
        if earlier.score != row.score:
            raise InputError(
                "%(rater)s gave this clip another score at %(place)s. Keep one of the two.",
                rater=row.rater,
                place=f"{earlier.file}:{earlier.line}",
            )

    def result(self) -> Matched:
        ratings = [
            NewRating(*self.people[key], {dimension: row.score for dimension, row in rows.items()})
            for key, rows in self.scores.items()
        ]
        return Matched(ratings, [rater for rater in self.raters.values() if rater.pk is None])

    def _dimension(self, row: RatingRow) -> Dimension:
        key = self.find_dimension(row.dimension)
        rated = ", ".join(f"{key} ({self.dimensions[key].title})" for key in self.study.dimensions)
        if key is None and row.dimension == UNNAMED_DIMENSION:
            if len(self.study.dimensions) > 1:
                raise InputError("Add a column “dimension” that says which of these was rated: %(known)s.", known=rated)
            key = self.study.dimensions[0]
        if key is None:
            raise InputError("“%(name)s” is not a dimension. Raters score %(known)s.", name=row.dimension, known=rated)
        if key not in self.study.dimensions:
            raise _LeftOut(
                Message("Raters do not score %(dimension)s in this study, so it was left out.", dimension=key)
            )
        return self.dimensions[key]

    def _team(self, row: RatingRow) -> Team:
        if team := self.teams.get(fold(row.system)):
            return team
        known = ", ".join(team.name for team in self.teams.values())[:500]
        raise InputError("No team is named “%(name)s”. The teams are: %(known)s.", name=row.system, known=known)

    def _item(self, row: RatingRow, dimension: Dimension) -> Item:
        if row.language and row.language not in self.protocol.languages:
            known = ", ".join(self.protocol.languages)
            raise InputError("The language “%(name)s” is not one of: %(known)s.", name=row.language, known=known)
        items = [
            item
            for item in self.items.get(_item_name(row.item), [])
            if item.task in dimension.tasks and row.language in ("", item.language)
        ]
        if not items:
            raise InputError(
                "The test set has no item “%(item)s” to rate on %(dimension)s in this row's language.",
                item=row.item,
                dimension=dimension.key,
            )
        items = [item for item in items if item.key == row.item] or items
        items = [item for item in items if item.task == self.find_task(row.task)] or items
        items = [item for item in items if item.language in self.languages_of.get(fold(row.rater), ())] or items
        if len({item.language for item in items}) > 1:
            raise InputError("The same item ids are used in several languages. Add a column “language”.")
        if len(items) > 1:
            raise InputError("The same item ids are used in several tasks. Add a column “task”.")
        return items[0]

    def _clip(self, team: Team, item: Item, dimension: Dimension) -> Clip:
        if item.left_out:
            raise _LeftOut(Message("%(item)s is scored for no team, so its ratings were left out.", item=item.key))
        if (team.pk, item.pk) not in self.faults:
            raise InputError("%(team)s has no submission to rate.", team=team.name)
        if dimension.is_penalised(self.faults[team.pk, item.pk]):
            raise _LeftOut(
                Message(
                    "The reply of %(team)s to %(item)s is penalised, so its ratings were left out.",
                    team=team.name,
                    item=item.key,
                )
            )
        clip = self.clips.get((team.pk, item.pk))
        if clip is None or clip.state == Clip.State.RETIRED:
            raise _LeftOut(
                Message("These replies of %(team)s are not in the study, so they were left out.", team=team.name)
            )
        return clip

    def _rater(self, name: str, language: str) -> Rater:
        rater = self.raters.get((name, language)) or self.known_as.get((fold(name), language))
        if rater is None:
            rater = self.raters[name, language] = Rater(challenge=self.study.challenge, name=name, language=language)
        return rater


def _item_name(key: str) -> str:
    """A spreadsheet turns the id 0012 into 12."""
    return fold(key).lstrip("0") if key.isdigit() else fold(key)
