"""Which version of a team's package a file of scores was made for.

A file names a team and an item, but not the reply. Once a corrected package has changed that reply, the score could
belong to either, so it is held back until the user says which.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass

from django.db.models import QuerySet

from challenge.common.names import find_named, fold
from challenge.common.problems import InputError, Report
from challenge.models import Response, Submission, Team
from challenge.models.log import name_item

CURRENT = "current"

# For some responses, the scores that they have already, by response id and `FileScore.by`.
ReadStored = Callable[[Collection[int]], Mapping[tuple[int, Hashable], object]]


@dataclass(frozen=True, eq=False)
class FileScore:
    """One score of a file, matched to a response of `Versions.responses`."""

    response_id: int
    by: Hashable  # what a response has one score for: a judge, or a rater and a dimension
    value: object
    file: str
    line: int | None


class Versions:
    def __init__(self, teams: Iterable[Team], said: Iterable[str] = ()) -> None:
        """Each of `said` is a number or "current", for all teams, or the same after "TEAM=", for one."""
        self.teams = {team.pk: team for team in teams}
        self.accepted: dict[int, dict[int, Submission]] = defaultdict(dict)
        for submission in Submission.objects.filter(team__in=self.teams, state=Submission.State.ACCEPTED):
            self.accepted[submission.team_id][submission.version or 0] = submission
        self.chosen: dict[int, int] = {}
        for text in sorted(filter(str.strip, said), key=lambda text: "=" in fold(text)):
            self._choose(text)

    def responses(self, team: Team) -> QuerySet[Response]:
        """The team's responses in the version that the user named, or else in the one that counts."""
        if team.pk in self.chosen:
            return self.accepted[team.pk][self.chosen[team.pk]].responses.all()
        return team.responses.filter(current=True)

    def hold_back(self, scores: Iterable[FileScore], read_stored: ReadStored, report: Report) -> set[FileScore]:
        """The scores that must not be stored, as they may be for another version. The report names each reply."""
        scores = list(scores)
        held: set[FileScore] = set()
        for team in self.teams.values():
            if team.pk not in self.chosen and len(self.accepted[team.pk]) > 1:
                held.update(self._hold_back_for(team, scores, read_stored, report))
        return held

    def _choose(self, text: str) -> None:
        name, _, version = text.replace("＝", "=").rpartition("=")
        teams = list(self.teams.values())
        if name:
            if (named := find_named(name, teams)) is None:
                known = ", ".join(team.name for team in teams)
                raise InputError("There is no team named “%(name)s”. There are: %(known)s.", name=name, known=known)
            teams = [named]
        # Among many teams, a number is about those that have handed in more than one version.
        for team in [team for team in teams if len(self.accepted[team.pk]) > 1] or teams:
            numbers = {str(number): number for number in sorted(self.accepted[team.pk])}
            if not numbers or (team.is_out and fold(version) == CURRENT):  # Nothing of such a team counts.
                continue
            if (number := {**numbers, CURRENT: self._counted(team)}.get(fold(version).removeprefix("v"))) is None:
                raise InputError(
                    "%(team)s has no version “%(version)s”. Give one of: %(known)s.",
                    team=team.name,
                    version=version[:50],
                    known=", ".join([*numbers, CURRENT]),
                )
            self.chosen[team.pk] = number

    def _counted(self, team: Team) -> int | None:
        return Team.objects.filter(pk=team.pk).values_list("submission__version", flat=True).get()

    def _hold_back_for(
        self, team: Team, scores: list[FileScore], read_stored: ReadStored, report: Report
    ) -> list[FileScore]:
        others = _other_replies(team)
        stored = read_stored([*others, *(other for each in others.values() for other in each)])
        unsure = [s for s in scores if s.response_id in others and stored.get((s.response_id, s.by)) != s.value]
        if not unsure:
            return []
        counted = self._counted(team)
        # The other versions have had their file, and this one repeats none of it. So it is a new one.
        if all(stored.get((other, s.by)) not in (None, s.value) for s in unsure for other in others[s.response_id]):
            report.warning(
                "These scores differ from all that were given to other versions of %(team)s, so they were taken to be "
                "for version %(version)s, which counts.",
                file=unsure[0].file,
                team=team.name,
                version=counted,
            )
            return []
        first = {score.response_id: score for score in reversed(unsure)}
        report.warning(
            "Replies of %(team)s that differ between its versions: %(count)s. Their scores were held back. Import the "
            "file again and say which version was scored (--version on the command line): %(known)s. Version "
            "%(version)s counts.",
            file=unsure[0].file,
            team=team.name,
            count=len(first),
            known=", ".join(map(str, sorted(self.accepted[team.pk]))),
            version=counted,
        )
        for response in Response.objects.filter(pk__in=first).select_related("item").order_by("item"):
            report.warning(
                "Held back: the reply of %(team)s to %(item)s differs between versions.",
                file=first[response.pk].file,
                line=first[response.pk].line,
                team=team.name,
                item=name_item(response.item),
            )
        return unsure


def _other_replies(team: Team) -> dict[int, set[int]]:
    """For each current response that another accepted version answers differently, those other responses."""
    accepted = team.responses.filter(current=False, submissions__state=Submission.State.ACCEPTED)
    by_item: dict[int, set[int]] = defaultdict(set)
    for response, item in accepted.values_list("pk", "item"):
        by_item[item].add(response)
    current = team.responses.filter(current=True).values_list("pk", "item")
    return {response: by_item[item] for response, item in current if item in by_item}
