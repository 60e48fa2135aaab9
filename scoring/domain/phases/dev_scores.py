"""A team's history in a dev phase, and the live leaderboard. No figure depends on another team's upload."""

from dataclasses import dataclass, replace

from challenge.common.problems import Message
from challenge.domain.dev_phases import dev_phase_of, items_in_test_phases, judge_calls_used, responses_of_upload
from challenge.models import Challenge, DevUpload, Run, Team
from challenge.protocol import Protocol
from challenge.storage.consistency import consistent_read
from challenge.storage.revisions import read_revisions
from scoring.aggregators.duplex.options import Equation2Options
from scoring.aggregators.results import Results
from scoring.aggregators.snapshot import Snapshot
from scoring.domain.duplex.protocols import has_anchors
from scoring.domain.evidence import gather_snapshot
from scoring.domain.phases.machine_scores import Entry, has_judge, rank_entries, tally_entries
from scoring.domain.results_cache import remember

SCORED, SCORING, UNSCORED = "scored", "scoring", "unscored"


@dataclass(frozen=True)
class ScoredUpload:
    upload: DevUpload
    state: str
    results: Results | None  # of this upload alone; None unless every reply is scored
    reason: Message | None = None  # why it is unscored


def with_fixed_anchors(protocol: Protocol) -> Protocol:
    """Anchors that followed the field would move a team's past figures, and give away a hidden team's delay."""
    if not has_anchors(protocol):
        return protocol
    rules = Equation2Options.model_validate(protocol.scoring).rules()
    if rules.pinned_fastest and rules.pinned_baseline:
        return protocol
    fixed = {"anchors": "2026", "pinned_fastest": None, "pinned_baseline": None}
    return protocol.model_copy(update={"scoring": protocol.scoring | fixed})


@consistent_read()
def team_history(team: Team) -> list[ScoredUpload]:
    """Oldest first. It is empty outside a dev phase."""
    board = _Board(team.challenge_id)
    uploads = board.uploads.filter(team=team)
    calls = board.phase.judge_calls if board.phase else None
    spent = calls is not None and judge_calls_used(team) >= calls
    return [board.score(upload, spent) for upload in uploads]


@consistent_read()
def live_results(challenge: Challenge) -> Results | None:
    """Of the uploads that their teams chose to show, and the baseline's. None while there is none."""
    board = _Board(challenge.pk)
    uploads = board.uploads.filter(team__submission__isnull=False)  # A team that is out has none that counts.
    baseline = challenge.teams.filter(status=Team.Status.BASELINE).values("submission")
    chosen = [*uploads.filter(submission__in=baseline), *uploads.filter(shown=True)]
    shown = list({upload.team_id: upload for upload in chosen}.values())
    revision = [(upload.pk, board.revision(upload)) for upload in shown]
    return remember(challenge.pk, "live", revision, lambda: board.rank(shown))


def is_scoring(team: Team) -> bool:
    return team.dev_uploads.filter(run__state=Run.State.RUNNING).exists()


class _Board:
    def __init__(self, challenge_id: int) -> None:
        self.challenge = challenge = Challenge.objects.get(pk=challenge_id)  # as new as the revisions
        self.phase = dev_phase_of(challenge)
        self.protocol = with_fixed_anchors(challenge.protocol)
        self.judged = has_judge(challenge)
        self._shared = items_in_test_phases(challenge)
        self._revisions = read_revisions(challenge, list(challenge.teams.values_list("pk", flat=True)))
        uploads = DevUpload.objects.filter(team__challenge=challenge).select_related("submission", "run")
        self.uploads = uploads.defer("submission__problems") if self.phase else uploads.none()

    def revision(self, upload: DevUpload) -> object:
        return self._revisions[upload.team_id], self._shared, self.judged

    def score(self, upload: DevUpload, budget_spent: bool) -> ScoredUpload:
        entry, _ = self._entry(upload)
        if entry and not entry.unscored(self.judged):
            name = ("dev results", upload.pk)
            results = remember(self.challenge.pk, name, self.revision(upload), lambda: self.rank([upload]))
            return ScoredUpload(upload, SCORED, results)
        if upload.run and upload.run.state == Run.State.RUNNING:
            return ScoredUpload(upload, SCORING, None)
        # A run's own error can name the judge's address, so a team is told less.
        if entry is None:
            reason = Message("The dev phase has no item that can be scored. Tell the organizers.")
        elif budget_spent:
            reason = Message(
                "Your team's judge calls are used up. Replies without a score: %(count)s.",
                count=entry.unscored(self.judged),
            )
        else:
            reason = Message(
                "Replies without a score: %(count)s. The organizers can have them scored.",
                count=entry.unscored(self.judged),
            )
        return ScoredUpload(upload, UNSCORED, None, reason)

    def rank(self, uploads: list[DevUpload]) -> Results | None:
        found = [(entry, testset) for entry, testset in map(self._entry, uploads) if entry]
        if not found:
            return None
        return rank_entries(self.protocol, found[0][1], [entry for entry, _ in found], self.judged)

    def _entry(self, upload: DevUpload) -> tuple[Entry | None, Snapshot]:
        name = ("dev entry", upload.pk)
        return remember(self.challenge.pk, name, self.revision(upload), lambda: self._tally(upload))

    def _tally(self, upload: DevUpload) -> tuple[Entry | None, Snapshot]:
        submission = upload.submission
        evidence = gather_snapshot(self.challenge, responses=responses_of_upload(self.challenge, submission.pk))
        details = {"hardware": submission.hardware, "run_by": submission.run_by, "drive": submission.drive or {}}
        evidence.teams = [replace(team, details=details) for team in evidence.teams]
        answered = {response.item for response in evidence.responses}
        evidence.items = [item for item in evidence.items if item.id in answered]
        entries = tally_entries(self.protocol, evidence) if evidence.teams else {}
        return next(iter(entries.values()), None), Snapshot(items=evidence.items)
