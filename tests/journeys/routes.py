"""Who may use each route. A route that is not listed here fails the tests."""

from django.urls import URLResolver, get_resolver

EVERYONE = "anonymous outsider rater actor member auditor organizer"
SIGNED_IN = "outsider rater actor member auditor organizer"

# Beside these, a site administrator may do what an organizer may, and an auditor may only read.
_ROUTES = {
    EVERYONE: """
        health health-ready sign-in sign-out set_language enter first-organizer published-2026
        public-leaderboard public-release public-archive api-root api-docs crowd-join event-page event-sign-up
    """,
    SIGNED_IN: "home account tokens",
    "rater actor member auditor organizer": "challenge-open challenge-overview",
    "rater": "rate rate-headphones rate-clips rate-rating rate-problem rate-sound",
    "actor": "record record-check record-take record-audio",
    "member": """
        dev-history portal portal-announcements portal-submission team-results team-report
        portal-withdraw team-appeals
    """,
    "member auditor organizer": """
        inputs inputs-download submission-description upload-begin check-protocol live-leaderboard
    """,
    "organizer": "upload token-revoke",
    "administrator": """
        challenge-create transcriber judge-add judge-settings judge-remove system-add system-settings system-remove
    """,
    "auditor organizer": """
        dev-phase dev-phase-score
        actors actors-cast actor actor-link actor-withdraw takes takes-review takes-accept takes-transcribe take-audio
        studio studio-lines synthetic-voices emotion-check assemble assembly assembly-download assembly-import
        settings protocol protocol-edit protocol-download log members member-link member-revoke member-remove
        event event-join entrants entrant registrations registration registrations-approve
        announcements announcement-remove raters-share
        item errata erratum-undo
        inputs-hold testset testset-items testset-import teams shortlist team team-details team-remove team-replies
        submission submission-count submission-on-time item-audio response-audio
        runs run run-pause run-resume run-cancel run-again transcripts
        raters raters-join hide-teams rater-hours
        rater rater-link rater-revoke rater-pause rater-resume rater-exclusion rater-flags
        rater-remove studies study study-agreement study-state study-settings
        study-crowd study-crowd-terms study-crowd-link study-crowd-pay study-crowd-paid
        side-by-side-new study-disputed study-problems study-anchors
        study-clip study-clip-audio study-clip-decision study-exchange study-kit study-kit-withdraw
        judge judge-run judge-prompts judge-prompts-supply judge-detail judge-test judge-official judge-compare
        systems system-detail system-test system-test-audio drive
        scripts scripts-review script scripts-sheet scripts-download scripts-draft scripts-prompts scripts-balance
        verdicts verdicts-import verdict
        audit audit-sample audit-judges audit-flags audit-rankings audit-detail audit-corrected audit-pairs
        leaderboard leaderboard-uncertainty leaderboard-sensitivity leaderboard-planner leaderboard-team
        side-by-side-results side-by-side-official tie-break-new tie-break-end
        leaderboard-items leaderboard-compare response-evidence response-language
        duplex-scenarios duplex-latency duplex-items duplex-review duplex-profile duplex-anchors duplex-timeline
        duplex-audio exports export-download
        rules team-departure appeals appeal
        releases release release-freezing release-archive release-verification release-download
    """,
}
_API_ROUTES = {
    "": "unknown",
    EVERYONE: "schema event-page event-sign-up",
    SIGNED_IN: "challenges-list",
    "rater actor member auditor organizer": "challenges-detail",
    "member": "dev-history scores",
    "member auditor organizer": """
        announcements-list appeals-list appeals-detail departures-list rules
        live-leaderboard
        uploads-list inputs submissions-list submissions-detail submissions-description submissions-protocol
    """,
    "organizer": "uploads-detail",
    "administrator": "judges-list judges-detail systems-list systems-detail",
    "auditor organizer": """
        event event-preview event-join entrants-list entrants-detail event-raters-list announcements-detail outbox
        registrations-list registrations-detail registrations-import registrations-approve registrations-decline
        dev-phase dev-phase-score shortlist
        errata-list errata-withdraw errata-correct errata-undo
        jobs-detail testset-list teams-list teams-detail members-list members-detail responses-list log-list
        raters-list raters-detail raters-link studies-list studies-detail
        studies-answers studies-side-by-side ratings-list appointments-list
        runs-list runs-detail verdicts-list releases-list releases-detail releases-archive
        submissions-on-time responses-language responses-overrule leaderboard agreement calibration export
        protocol protocol-preview members-link runs-failures raters-flags releases-addenda verdicts-withdraw
        crowds-list crowds-detail crowds-link crowds-summary crowds-participants crowds-payments raters-hours
        live-systems-list live-systems-estimate live-systems-test live-systems-test-audio drives-list drives-detail
        preferences-list preferences-detail tie-breaks-list tie-breaks-detail tie-breaks-plans tie-breaks-declare
        clips-list clips-detail clips-audio clips-requeue clips-exclude clips-restore clips-more-ratings
        problem-reports-list example-clips-list example-clips-detail appointments-test
        kits-list kits-detail kits-archive kits-withdraw
        appeals-answer appeals-overrule appeals-judge departures-reinstate
        responses-flag responses-flags compare corrected judged-pairs
    """,
}


def _audiences(routes, prefix=""):
    return {prefix + name: set(roles.split()) for roles, names in routes.items() for name in names.split()}


PAGE_AUDIENCES = _audiences(_ROUTES)
AUDIENCES = PAGE_AUDIENCES | _audiences(_API_ROUTES, "api-")


def all_routes(patterns=None, parameters=()):
    """{name: parameters}. A route with no name comes under its pattern."""
    routes = {}
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = (*parameters, *pattern.pattern.regex.groupindex)
        if isinstance(pattern, URLResolver):
            routes |= all_routes(pattern.url_patterns, own)
        else:
            routes[pattern.name or str(pattern.pattern)] = own
    return routes
