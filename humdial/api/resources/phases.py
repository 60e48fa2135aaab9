"""A dev phase and the shortlist."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenge.common.problems import InputError
from challenge.domain import dev_phases
from challenge.domain.edits import shortlist_teams
from challenge.domain.hand_ins import attempts_left
from challenge.models import Challenge, Role, Team
from challenge.storage.consistency import lock
from humdial.api.base import ChallengeResource
from humdial.api.fields import reason_field
from humdial.api.resources.results import MarkedSerializer, RowSerializer, marks_of
from scoring.aggregators.results import Results
from scoring.domain.phases.dev_scores import ScoredUpload, live_results, team_history
from scoring.domain.phases.shortlist import COMPETING, cut_after, shortlist_ranking
from scoring.domain.result_formats import leaderboard_json, plain


class DevPhaseSerializer(serializers.Serializer[Any]):
    enabled = serializers.BooleanField(read_only=True)
    daily_uploads = serializers.IntegerField(min_value=1, max_value=dev_phases.MOST_DAILY_UPLOADS)
    judge_calls = serializers.IntegerField(
        min_value=0, max_value=dev_phases.MOST_JUDGE_CALLS, allow_null=True, help_text="For each team. Null: no limit."
    )
    items_in_test_phases = serializers.IntegerField(read_only=True, help_text="They are left out of the scores.")


class DevRunSerializer(serializers.Serializer[Any]):
    run = serializers.IntegerField()


class DevHistorySerializer(MarkedSerializer):
    shown = serializers.IntegerField(
        allow_null=True, min_value=1, max_value=2**31 - 1, help_text="The submission on the live leaderboard."
    )
    uploads_left = serializers.IntegerField(read_only=True)
    judge_calls = serializers.IntegerField(read_only=True, allow_null=True)
    judge_calls_used = serializers.IntegerField(read_only=True)
    uploads = serializers.ListField(child=serializers.JSONField(), read_only=True)


class MachineRankingSerializer(MarkedSerializer):
    leaderboard = RowSerializer(many=True)
    weights = serializers.DictField(child=serializers.FloatField())
    notes = serializers.ListField(child=serializers.CharField())


class ShortlistSerializer(MachineRankingSerializer):
    teams = serializers.ListField(child=serializers.IntegerField(), help_text="Those on the shortlist now.")
    cut = serializers.JSONField(allow_null=True)


class ShortlistChoiceSerializer(serializers.Serializer[Any]):
    teams = serializers.ListField(child=serializers.IntegerField(), max_length=10_000)
    reason = reason_field()


class CutQuery(serializers.Serializer[Any]):
    places = serializers.IntegerField(min_value=1, required=False)
    by = serializers.CharField(required=False, help_text="The column to rank by, where there is no final.")


def _ranking(results: Results | None, challenge: Challenge) -> dict[str, Any]:
    results = results or Results([], [], [])
    return {
        **leaderboard_json(results),
        "weights": {column.key: column.weight for column in results.columns if column.weight},
        "notes": [plain(note.message) for note in results.notes],
        **marks_of(challenge),
    }


class DevPhaseRules(ChallengeResource):
    title = _("Dev phase")
    summaries = {
        "retrieve": _("Read the rules of the dev phase"),
        "create": _("Make the challenge a dev phase, or change its rules"),
        "destroy": _("Switch the dev phase off"),
        "score": _("Score the unscored uploads"),
    }
    serializer_class = DevPhaseSerializer

    def retrieve(self, request: Request, slug: str) -> Response:
        phase = dev_phases.dev_phase_of(self.challenge)
        rules = {name: getattr(phase, name, None) for name in ("daily_uploads", "judge_calls")}
        shared = len(dev_phases.items_in_test_phases(self.challenge)) if phase else 0
        return Response({"enabled": phase is not None, **rules, "items_in_test_phases": shared})

    @extend_schema(responses={200: DevPhaseSerializer})
    def create(self, request: Request, slug: str) -> Response:
        dev_phases.set_dev_phase(self.challenge, **self.read(DevPhaseSerializer), actor=self.user)
        return self.retrieve(request, slug)

    def destroy(self, request: Request, slug: str) -> Response:
        dev_phases.end_dev_phase(self.challenge, self.user)
        return Response(status=204)

    @extend_schema(request=None, responses={202: DevRunSerializer})
    def score(self, request: Request, slug: str) -> Response:
        return Response({"run": dev_phases.score_open_uploads(self.challenge, self.user).pk}, 202)


class DevHistory(ChallengeResource):
    title = _("Dev phase")
    summaries = {
        "retrieve": _("Read the scores of your team's uploads"),
        "create": _("Choose the upload on the live leaderboard, or none"),
    }
    roles = (Role.TEAM,)
    shows_teams = False
    serializer_class = DevHistorySerializer

    @property
    def team(self) -> Team:
        return self.challenge.teams.get(pk=self.access.team_id or 0)

    def retrieve(self, request: Request, slug: str) -> Response:
        team, phase = self.team, dev_phases.dev_phase_of(self.challenge)
        history = team_history(team)
        return Response(
            {
                "shown": next((each.upload.submission_id for each in history if each.upload.shown), None),
                "uploads_left": attempts_left(team),
                "judge_calls": phase.judge_calls if phase else None,
                "judge_calls_used": dev_phases.judge_calls_used(team),
                **marks_of(self.challenge),
                "uploads": [self._upload(each) for each in history],
            }
        )

    @extend_schema(responses={200: DevHistorySerializer})
    def create(self, request: Request, slug: str) -> Response:
        dev_phases.show_upload(self.team, self.read(DevHistorySerializer)["shown"], self.user)
        return self.retrieve(request, slug)

    def _upload(self, scored: ScoredUpload) -> dict[str, Any]:
        ranking = _ranking(scored.results, self.challenge)
        row: dict[str, Any] = next(iter(ranking["leaderboard"]), {})
        return {
            "submission": scored.upload.submission_id,
            "version": scored.upload.submission.version,
            "state": scored.state,
            "reason": plain(scored.reason) or row.get("withheld"),
            **{key: row.get(key) for key in ("final", "interval", "figures")},
            "notes": ranking["notes"],
        }


class LiveLeaderboard(ChallengeResource):
    title = _("Dev phase")
    summaries = {"retrieve": _("Read the live leaderboard")}
    roles = (Role.ORGANIZER, Role.TEAM)
    serializer_class = MachineRankingSerializer

    def retrieve(self, request: Request, slug: str) -> Response:
        return Response(_ranking(live_results(self.challenge), self.challenge))


class Shortlist(ChallengeResource):
    title = _("Teams")
    summaries = {
        "retrieve": _("Rank the teams on the judged and measured columns"),
        "create": _("Save the shortlist"),
    }
    serializer_class = ShortlistSerializer

    @extend_schema(parameters=[CutQuery])
    def retrieve(self, request: Request, slug: str) -> Response:
        query = CutQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        return self._answer(**query.validated_data)

    @extend_schema(request=ShortlistChoiceSerializer, responses={200: ShortlistSerializer})
    def create(self, request: Request, slug: str) -> Response:
        body = self.read(ShortlistChoiceSerializer)
        with transaction.atomic():
            competing = lock(self.challenge).teams.filter(status__in=COMPETING).values_list("pk", flat=True)
            if unknown := set(body["teams"]) - set(competing):
                raise InputError("No competing team has the id %(id)s.", id=min(unknown))
            shortlist_teams(self.challenge, body["teams"], self.user, body.get("reason", ""))
        return self._answer()

    def _answer(self, places: int = 0, by: str = "") -> Response:
        results = shortlist_ranking(self.challenge, by)
        return Response(
            {
                **_ranking(results, self.challenge),
                "teams": list(self.challenge.teams.filter(status=Team.Status.RANKED).values_list("pk", flat=True)),
                "cut": vars(cut_after(results, places)) if results and places else None,
            }
        )
