"""Find the clip and the rater that each row of a ratings table means."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from annotation.domain.exchange.filenames import NameFinder, path_of, words_of
from annotation.domain.exchange.scales import dimension_names, find_level
from annotation.domain.ratings import NewRating
from annotation.domain.tables.cells import is_media
from annotation.domain.tables.rows import UNNAMED_DIMENSION, RatingRow
from annotation.domain.tables.scales import with_missing_hint
from annotation.models import Clip, Kind, Rater, Study
from challenge.common.names import clean_name, find_named, fold
from challenge.common.problems import InputError, Message, Problem, Report, Severity
from challenge.common.tables.headers import Vocabulary
from challenge.domain.versions import FileScore, Versions
from challenge.models import Item, Response, Team
from challenge.protocol import Dimension
from challenge.protocol.schema import Score


@dataclass(frozen=True)
class Matched:
    """Save `new_raters` before recording the ratings, some of which are theirs."""

    ratings: list[NewRating]
    new_raters: list[Rater]
    held_back: int  # single scores


@dataclass(frozen=True)
class _Match:
    rater: Rater
    clip: Clip
    score: Score
    row: RatingRow


class _LeftOut(Exception):
    """The row is understood, but its score has no place in the study."""

    def __init__(self, message: Message) -> None:
        self.message = message


def match_rows(study: Study, rows: Sequence[RatingRow], report: Report, versions: Versions) -> Matched:
    """A problem that many rows share is reported once, at the first of them."""
    matcher = _Matcher(study, {row.rater for row in rows}, versions)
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
    return matcher.result(report)


class _Matcher:
    def __init__(self, study: Study, rater_names: set[str], versions: Versions) -> None:
        challenge = study.challenge
        self.study, self.protocol, self.versions = study, challenge.protocol, versions
        self.dimensions = {dimension.key: dimension for dimension in self.protocol.dimensions}
        self.find_dimension = cache(dimension_names(self.protocol.dimensions).find)
        self.find_task = cache(Vocabulary({task.key: task.title.root.values() for task in self.protocol.tasks}).find)
        self.teams = list(versions.teams.values())
        self.known_teams = ", ".join(team.name for team in self.teams)[:500]
        self.find_team = cache(lambda name: find_named(name, self.teams))
        self.find_teams_in = cache(NameFinder(self.teams, str).find)
        self.raters = {(rater.name, rater.language): rater for rater in challenge.raters.all()}
        self.namesakes: dict[str, list[Rater]] = defaultdict(list)
        for rater in self.raters.values():
            self.namesakes[fold(rater.name)].append(rater)
        self.spellings = Counter(map(fold, rater_names))
        self.items: dict[str, list[Item]] = defaultdict(list)
        for item in challenge.items.only("challenge", "key", "language", "task", "left_out"):
            self.items[_item_name(item.key)].append(item)
        self.responses = {
            (team.pk, response.item_id): response
            for team in self.teams
            for response in versions.responses(team).only("team", "item", "faults", "current")
        }
        self.clips = {clip.response_id: clip for clip in study.clips.filter(kind=Kind.REAL)}
        self.matches: dict[tuple[str, int, str], _Match] = {}
        self.from_address: Problem | None = None

    @cached_property
    def item_finder(self) -> NameFinder[Item]:
        return NameFinder((item for items in self.items.values() for item in items), lambda item: item.key)

    def add(self, row: RatingRow) -> None:
        if row.kind != "human":
            raise _LeftOut(Message("A judge's scores are not ratings, and were left out."))
        if row.study not in ("", self.study.name):
            raise _LeftOut(Message("Ratings of the study “%(study)s” were left out.", study=row.study))
        dimension = self._dimension(row)
        team, item = self._team(row), self._item(row, dimension)
        try:
            score = find_level(dimension, row.score, row.file, row.line)
        except InputError as error:
            raise with_missing_hint(error, row) from None
        clip = self._clip(team, item, dimension)
        rater = self._rater(clean_name(row.rater), item.language)
        earlier = self.matches.setdefault((rater.name, clip.pk, dimension.key), _Match(rater, clip, score, row))
        if earlier.score != score:
            raise InputError(
                "%(rater)s gave this clip another score at %(place)s. Keep one of the two.",
                rater=row.rater,
                place=f"{earlier.row.file}:{earlier.row.line}",
            )
        if self.from_address is None and not (row.system and _item_name(row.item) in self.items):
            message = Message(
                "Clips were known by their file names: “%(address)s” was taken for the reply of %(team)s to %(item)s.",
                address=row.item[:200],
                team=team.name,
                item=item.key,
            )
            self.from_address = Problem("warning", message, row.file, row.line)

    def result(self, report: Report) -> Matched:
        report.add(filter(None, [self.from_address]))
        scores = {
            FileScore(match.clip.response_id, (name, key), match.score, match.row.file, match.row.line): (key, match)
            for (name, _, key), match in self.matches.items()
        }
        held = self.versions.hold_back(scores, self._stored_scores, report)
        taken = [scores[score] for score in scores if score not in held]
        if replaced := [match.row for _, match in taken if match.clip.state == Clip.State.RETIRED]:
            report.warning(
                "Scores for replies that have since been replaced: %(count)s. They are kept, and count only if that "
                "version counts again.",
                file=replaced[0].file,
                line=replaced[0].line,
                count=len(replaced),
            )
        ratings = [NewRating(match.rater, match.clip, {key: match.score}) for key, match in taken]
        new_raters = {id(each.rater): each.rater for each in ratings if each.rater.pk is None}
        return Matched(ratings, list(new_raters.values()), len(held))

    def _stored_scores(self, responses: Collection[int]) -> dict[tuple[int, Hashable], object]:
        ratings = self.study.ratings.filter(kind=Kind.REAL, current=True, clip__response__in=responses)
        rows = ratings.values_list("clip__response", "rater__name", "dimension", "score", "label")
        return {(response, (name, key)): label or score for response, name, key, score, label in rows}

    def _dimension(self, row: RatingRow) -> Dimension:
        key = self.find_dimension(row.dimension)
        if key is None and row.dimension == UNNAMED_DIMENSION and len(self.study.dimensions) == 1:
            key = self.study.dimensions[0]
        if key is None:
            raise self._no_dimension(row)
        if key not in self.study.dimensions:
            raise _LeftOut(
                Message("Raters do not score %(dimension)s in this study, so it was left out.", dimension=key)
            )
        return self.dimensions[key]

    def _no_dimension(self, row: RatingRow) -> InputError:
        rated = ", ".join(f"{key} ({self.dimensions[key].title})" for key in self.study.dimensions)
        if row.dimension == UNNAMED_DIMENSION:
            problem = Message("Add a column “dimension” that says which of these was rated: %(known)s.", known=rated)
        else:
            problem = Message("“%(name)s” is not a dimension. Raters score %(known)s.", name=row.dimension, known=rated)
        return InputError(
            '%(problem)s Or say which one all of “%(column)s” holds (--score-column "%(column)s=DIMENSION").',
            problem=problem,
            column=row.column,
        )

    def _team(self, row: RatingRow) -> Team:
        known = self.known_teams
        if row.system:
            if team := self.find_team(row.system):
                return team
            raise InputError("No team is named “%(name)s”. The teams are: %(known)s.", name=row.system, known=known)
        teams = self.find_teams_in(path_of(row.item)) if is_media(row.item) else []
        if len(teams) != 1:
            raise InputError(
                "No column is headed “system”, and the clip's file is not named after exactly one team. Name the "
                "teams' column (--system-column). The teams are: %(known)s.",
                known=known,
            )
        return teams[0]

    def _item(self, row: RatingRow, dimension: Dimension) -> Item:
        if row.language and row.language not in self.protocol.languages:
            known = ", ".join(self.protocol.languages)
            raise InputError("The language “%(name)s” is not one of: %(known)s.", name=row.language, known=known)
        named, path = self.items.get(_item_name(row.item), []), ""
        if not named and is_media(row.item):
            path = path_of(row.item)
            named = self.item_finder.find(path.rpartition("/")[2]) or self.item_finder.find(path)
        items = [item for item in named if item.task in dimension.tasks and row.language in ("", item.language)]
        if not items:
            raise InputError(
                "The test set has no item “%(item)s” to rate on %(dimension)s in this row's language.",
                item=row.item,
                dimension=dimension.key,
            )
        items = [item for item in items if item.key == row.item] or items
        items = [item for item in items if item.task == self.find_task(row.task)] or items
        if len(items) > 1:
            spoken = {rater.language for rater in self.namesakes.get(fold(row.rater), ())}
            items = [item for item in items if item.task in words_of(path)] or items
            items = [item for item in items if item.language in words_of(path)] or items
            items = [item for item in items if item.language in spoken] or items
        if len({item.key for item in items}) > 1:
            keys = ", ".join(sorted({item.key for item in items}))[:300]
            raise InputError("“%(item)s” could be any of these items: %(known)s.", item=row.item[:200], known=keys)
        if len({item.language for item in items}) > 1:
            raise InputError("The same item ids are used in several languages. Add a column “language”.")
        if len(items) > 1:
            raise InputError("The same item ids are used in several tasks. Add a column “task”.")
        return items[0]

    def _clip(self, team: Team, item: Item, dimension: Dimension) -> Clip:
        if item.left_out:
            raise _LeftOut(Message("%(item)s is scored for no team, so its ratings were left out.", item=item.key))
        response: Response | None = self.responses.get((team.pk, item.pk))
        if response is None:
            raise InputError("%(team)s has no submission to rate.", team=team.name)
        if dimension.is_penalised(response.faults):
            raise _LeftOut(
                Message(
                    "The reply of %(team)s to %(item)s is penalised, so its ratings were left out.",
                    team=team.name,
                    item=item.key,
                )
            )
        clip = self.clips.get(response.pk)
        if clip is None or (clip.state == Clip.State.RETIRED and response.current):
            raise _LeftOut(
                Message("These replies of %(team)s are not in the study, so they were left out.", team=team.name)
            )
        return clip

    def _rater(self, name: str, language: str) -> Rater:
        """A known rater may be typed in another case, but two spellings in one import are two people."""
        rater = self.raters.get((name, language))
        if rater is None and self.spellings[fold(name)] <= 1:
            # Our exports add the language to a name that is on two panels.
            plain = name.removesuffix(f" ({language})")
            rater = find_named(plain, [each for each in self.namesakes[fold(plain)] if each.language == language])
        if rater is None:
            rater = self.raters[name, language] = Rater(challenge=self.study.challenge, name=name, language=language)
        return rater


def _item_name(key: str) -> str:
    """Matches an id also without its leading zeros, since a spreadsheet turns 0012 into 12."""
    return fold(key).lstrip("0") if key.isdigit() else fold(key)
