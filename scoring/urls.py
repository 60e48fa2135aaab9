from django.urls import URLPattern, URLResolver, include, path

from scoring.views import (
    appeals,
    audit,
    audit_pairs,
    compare,
    comparisons,
    dev_phase,
    drill_down,
    duplex,
    exclusion,
    exports,
    leaderboard,
    prompts,
    protocol,
    public,
    releases,
    robustness,
    shortlist,
    timeline,
)

leaderboard_patterns = [
    path("", leaderboard.leaderboard, name="leaderboard"),
    path("uncertainty/", robustness.uncertainty, name="leaderboard-uncertainty"),
    path("compare/", compare.compare, name="leaderboard-compare"),
    path("sensitivity/", robustness.sensitivity, name="leaderboard-sensitivity"),
    path("planner/", robustness.planner, name="leaderboard-planner"),
    path("teams/<int:team_id>/", drill_down.team_scores, name="leaderboard-team"),
    path("teams/<int:team_id>/items/", drill_down.team_items, name="leaderboard-items"),
    path("responses/<int:response_id>/", drill_down.response_evidence, name="response-evidence"),
    path("responses/<int:response_id>/language/", drill_down.rule_language, name="response-language"),
]
challenge_patterns: list[URLPattern | URLResolver] = [
    path("leaderboard/", include(leaderboard_patterns)),
    # Side-by-side tests
    path("leaderboard/side-by-side/", comparisons.official_results, name="side-by-side-official"),
    path("leaderboard/tie-break/", comparisons.new_tie_break, name="tie-break-new"),
    path("studies/<int:study_id>/results/", comparisons.results, name="side-by-side-results"),
    path("studies/<int:study_id>/tie-break/", comparisons.end_tie_break, name="tie-break-end"),
    # The judge audit
    path("audit/", audit.overview, name="audit"),
    path("audit/sample/", audit.sample, name="audit-sample"),
    path("audit/corrected/", audit.corrected, name="audit-corrected"),
    path("audit/pairs/", audit_pairs.pairs, name="audit-pairs"),
    path("audit/rankings/", audit.rankings, name="audit-rankings"),
    path("audit/judges/", audit.judges, name="audit-judges"),
    path("audit/flags/", audit.flags, name="audit-flags"),
    path("audit/<int:judge>/<str:dimension>/<str:language>/", audit.detail, name="audit-detail"),
    # Turn-taking
    path("duplex/", duplex.scenarios, name="duplex-scenarios"),
    path("duplex/latency/", duplex.latency, name="duplex-latency"),
    path("duplex/items/", duplex.items, name="duplex-items"),
    path("duplex/review/", duplex.review, name="duplex-review"),
    path("duplex/profile/", duplex.profile, name="duplex-profile"),
    path("duplex/anchors/", duplex.anchors, name="duplex-anchors"),
    path("duplex/timeline/<int:response_id>/", timeline.timeline, name="duplex-timeline"),
    path("duplex/timeline/<int:response_id>/audio/<str:run>/", timeline.audio, name="duplex-audio"),
    # Before anyone has rated
    path("settings/dev-phase/", dev_phase.settings, name="dev-phase"),
    path("settings/dev-phase/score/", dev_phase.score_open, name="dev-phase-score"),
    path("history/", dev_phase.history, name="dev-history"),
    path("live/", dev_phase.live_leaderboard, name="live-leaderboard"),
    path("teams/shortlist/", shortlist.shortlist, name="shortlist"),
    # Exports and releases
    path("exports/", exports.exports, name="exports"),
    path("exports/results.<slug:suffix>", exports.download, name="export-download"),
    path("releases/", releases.releases, name="releases"),
    path("releases/freezing/<int:job_id>/", releases.freezing, name="release-freezing"),
    path("releases/<int:number>/", releases.release, name="release"),
    path("releases/<int:number>/archive.zip", releases.archive, name="release-archive"),
    path("releases/<int:number>/verification/", releases.verification, name="release-verification"),
    path("releases/<int:number>/results.<slug:suffix>", releases.download, name="release-download"),
    path("scores/", public.team_results, name="team-results"),
    path("scores/feedback.html", public.team_report, name="team-report"),
    # Appeals
    path("scores/appeals/", appeals.team_appeals, name="team-appeals"),
    path("appeals/", appeals.queue, name="appeals"),
    path("appeals/<int:number>/", appeals.appeal_detail, name="appeal"),
    # Changes that show their effect on the scores first
    path("settings/protocol/edit/", protocol.edit_protocol, name="protocol-edit"),
    path("raters/<int:rater_id>/exclusion/", exclusion.exclusion, name="rater-exclusion"),
    path("judge/prompts/supply/", prompts.supply_prompt, name="judge-prompts-supply"),
]
urlpatterns = [
    path("published/2026/", leaderboard.published_2026, name="published-2026"),
    path("public/<slug:slug>/", public.public_leaderboard, name="public-leaderboard"),
    path("public/<slug:slug>/<int:number>/", public.public_leaderboard, name="public-release"),
    path("public/<slug:slug>/<int:number>/archive.zip", public.public_archive, name="public-archive"),
    path("c/<slug:slug>/", include(challenge_patterns)),
]
