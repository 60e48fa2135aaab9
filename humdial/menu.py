"""The menu of a challenge, in the order in which it is shown.

The tabs for raters and releases wait until others are involved. Until then the checklist leads to their pages.
"""

from annotation.models import Method
from challenge.common.problems import Message
from challenge.domain.dev_phases import is_dev_phase
from challenge.models import Challenge
from challenge.ui.navigation import Tab
from humdial.domain.reach import involves_others
from judging.domain.judges import uses_judge
from judging.domain.speech_stages import can_use_words
from scoring.domain.duplex.protocols import is_full_duplex

PAIR_METHODS = (Method.PREFERENCE, Method.CMOS)


def _has_machine_scores(challenge: Challenge) -> bool:
    return uses_judge(challenge) or any(task.scorers for task in challenge.protocol.tasks)


def _has_raters(challenge: Challenge) -> bool:
    """A judge audit or a side-by-side test can bring raters to a protocol that has none of its own."""
    return not _has_machine_scores(challenge) or involves_others(challenge)


def _has_audit(challenge: Challenge) -> bool:
    """A judge can answer the pairs of a side-by-side test under a protocol that has no judge of its own."""
    return uses_judge(challenge) or challenge.studies.filter(method__in=PAIR_METHODS).exists()


def _has_runs(challenge: Challenge) -> bool:
    """Where raters give all the scores, only a judge that is tried on their pairs makes a run."""
    return _has_machine_scores(challenge) or challenge.runs.exists()


def _has_audience(challenge: Challenge) -> bool:
    """A listening test's teams are mostly a lab's own systems, with nobody to tell."""
    return challenge.has_team_members if challenge.protocol.is_listening_test else involves_others(challenge)


def _has_turn_taking(challenge: Challenge) -> bool:
    return is_full_duplex(challenge.protocol)


def _has_appeals(challenge: Challenge) -> bool:
    return challenge.appeals_close is not None or challenge.appeals.exists()


def _can_have_appeals(challenge: Challenge) -> bool:
    return challenge.appeals_close is not None or challenge.releases.exists()


MENU = {
    Message("Set up"): [
        Tab(Message("Overview"), "challenge-overview", "home"),
        Tab(Message("Test set"), "testset", "folder"),
        Tab(Message("Teams"), "teams", "flag"),
        Tab(Message("Live systems"), "systems", "wave"),
        Tab(Message("Raters"), "raters", "users", applies=_has_raters),
    ],
    Message("Evaluate"): [
        Tab(Message("Your submissions"), "portal", "upload", roles=("team",)),
        Tab(Message("Announcements"), "portal-announcements", "info", roles=("team",)),
        Tab(Message("Human rating"), "studies", "activity", applies=_has_raters),
        Tab(Message("Rate clips"), "rate", "headphones", roles=("rater",)),
        Tab(Message("Record your lines"), "record", "microphone", roles=("actor",)),
        Tab(Message("Judge"), "judge", "scale", applies=uses_judge),
        Tab(Message("Transcripts"), "transcripts", "file", applies=can_use_words),
        Tab(Message("Runs"), "runs", "play", applies=_has_runs),
    ],
    Message("Results"): [
        Tab(Message("Leaderboard"), "leaderboard", "trophy"),
        Tab(Message("Your history"), "dev-history", "activity", roles=("team",), applies=is_dev_phase),
        Tab(Message("Live leaderboard"), "live-leaderboard", "flag", ("organizer", "auditor", "team"), is_dev_phase),
        Tab(Message("Turn-taking"), "duplex-scenarios", "wave", applies=_has_turn_taking),
        Tab(Message("Judge audit"), "audit", "search", applies=_has_audit),
        Tab(Message("Exports"), "exports", "download"),
        Tab(Message("Releases"), "releases", "archive", applies=involves_others),
        Tab(Message("Appeals"), "appeals", "scale", applies=_can_have_appeals),
        Tab(Message("Your scores"), "team-results", "trophy", roles=("team",)),
        Tab(Message("Your appeals"), "team-appeals", "scale", roles=("team",), applies=_has_appeals),
    ],
    Message("Manage"): [
        Tab(Message("Event"), "event", "globe", applies=lambda challenge: challenge.event_id is not None),
        Tab(Message("Announcements"), "announcements", "info", applies=_has_audience),
        Tab(Message("Members"), "members", "key"),
        Tab(Message("Settings"), "settings", "settings"),
        Tab(Message("Audit log"), "log", "list"),
    ],
}
