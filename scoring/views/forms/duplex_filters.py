"""Narrowing a challenge's records down, the same way on every page."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.models import Challenge, Team
from challenge.ui.tags.text import language_title, say
from scoring.domain.duplex.records import Record, submitted_teams, team_records

SHOWN: dict[str, tuple[Any, Callable[[Record], bool]]] = {
    "failures": (_("Failures"), lambda record: record.assessment.outcome.success is False),
    "successes": (_("Successes"), lambda record: record.assessment.outcome.success is True),
    "early": (_("Started too early"), lambda record: bool(record.assessment.early)),
    "silent": (_("Stayed silent"), lambda record: record.assessment.silent),
    "never-stopped": (_("Never stopped"), lambda record: record.assessment.never_stopped),
    "estimated": (_("Estimated labels"), lambda record: record.assessment.basis == "estimate"),
    "review": (_("To review"), lambda record: record.to_review),
    "overruled": (_("Overruled"), lambda record: record.overruled),
}


class RecordFilter(forms.Form):
    """A value that is not among the choices filters nothing, so that an old link still opens."""

    team = forms.ChoiceField(label=_("Team"), required=False)
    language = forms.ChoiceField(label=_("Language"), required=False)
    scenario = forms.ChoiceField(label=_("Scenario"), required=False)
    show = forms.ChoiceField(label=_("Show"), required=False)
    item = forms.CharField(label=_("Item id"), required=False, widget=forms.TextInput({"type": "search", "size": 12}))

    def __init__(self, challenge: Challenge, query: Mapping[str, str]) -> None:
        self.challenge, self.submitted = challenge, submitted_teams(challenge)
        protocol = challenge.protocol
        choices: dict[str, dict[str, Any]] = {
            "team": {str(team.pk): team.name for team in self.submitted},
            "language": {code: language_title(code) for code in protocol.languages},
            "scenario": {task.key: say(task.title) for task in protocol.tasks},
            "show": {key: title for key, (title, _test) in SHOWN.items()},
        }
        self.chosen = {name: query[name] for name, known in choices.items() if query.get(name) in known}
        if text := query.get("item", "").strip():
            self.chosen["item"] = text
        super().__init__(initial=self.chosen)
        for name, known in choices.items():
            self.fields[name].choices = {"": _("All"), **known}  # type: ignore[attr-defined]

    def by_team(self) -> dict[Team, list[Record]]:
        teams = [team for team in self.submitted if self.chosen.get("team", str(team.pk)) == str(team.pk)]
        return {team: self.narrow(records) for team, records in team_records(self.challenge, teams).items()}

    def records(self) -> list[Record]:
        return [record for records in self.by_team().values() for record in records]

    def narrow(self, records: Iterable[Record]) -> list[Record]:
        if language := self.chosen.get("language"):
            records = (record for record in records if record.language == language)
        if scenario := self.chosen.get("scenario"):
            records = (record for record in records if record.task == scenario)
        if text := self.chosen.get("item", "").casefold():
            records = (record for record in records if text in record.key.casefold())
        if show := self.chosen.get("show"):
            records = filter(SHOWN[show][1], records)
        return list(records)
