"""Checks whether the latest release and the public page still match the live leaderboard."""

from dataclasses import dataclass
from typing import Any

from annotation.models import Study
from challenge.common.problems import Message
from challenge.models import Challenge
from scoring.aggregators.results import OVERALL, Results
from scoring.domain.comparison_evidence import state_of
from scoring.domain.comparisons.formats import decode_comparisons
from scoring.domain.releases.appeal_outcomes import describe_open_appeals
from scoring.domain.releases.publication import public_releases
from scoring.domain.releases.stored import release_results
from scoring.domain.result_formats import round_value
from scoring.domain.results_cache import current_results
from scoring.models.releases import Release


@dataclass(frozen=True)
class Freshness:
    """Each warning is None while there is nothing to say."""

    latest: Release | None
    public: Release | None  # the one that the public page shows
    latest_warning: Message | None
    public_warning: Message | None
    rating_warning: Message | None
    appeal_warning: Message | None


def check_freshness(challenge: Challenge) -> Freshness:
    latest = challenge.releases.defer("fingerprint").first()
    public = public_releases(challenge).defer("fingerprint").first()
    latest_warning = public_warning = None
    if latest:
        present = current_results(challenge).results
        if is_out_of_date(latest, present):
            latest_warning = Message("The results have changed since release %(number)s.", number=latest.number)
        if public and is_out_of_date(public, present):
            public_warning = _describe_public(public, None if latest_warning else latest)
    rating_warning, appeal_warning = describe_open_rating(challenge), describe_open_appeals(challenge)
    return Freshness(latest, public, latest_warning, public_warning, rating_warning, appeal_warning)


def describe_open_rating(challenge: Challenge) -> Message | None:
    if challenge.studies.filter(purpose=Study.Purpose.OFFICIAL, state=Study.State.OPEN).exists():
        return Message("Rating is still open, so the results may still change.")
    return None


def is_out_of_date(release: Release, present: Results) -> bool:
    """Figures are compared as they are shown, so a change that rounding hides does not count."""
    frozen = release_results(release)
    return _as_shown(frozen, frozen) != _as_shown(present, frozen) or _tie_breaks_moved(release)


def _tie_breaks_moved(release: Release) -> bool:
    frozen = (each.comparison.tie_break for each in decode_comparisons(release.comparisons))
    present = release.challenge.tie_breaks.select_related("study").defer("answers")
    return [each.state for each in frozen if each] != list(map(state_of, present))


def _as_shown(results: Results, layout: Results) -> dict[str, Any]:
    """The columns are those of `layout`, since a later version may have added some."""
    return {
        standing.team: [
            (standing.status, standing.final, standing.rank, standing.unscored),
            *(
                round_value(value, column)
                for scope in [OVERALL, *layout.languages]
                for column in layout.columns
                for figure in [standing.figure(column.key, scope)]
                for value in (figure.value, figure.low, figure.high)
            ),
        ]
        for standing in results.standings
    }


def _describe_public(public: Release, up_to_date: Release | None) -> Message:
    if up_to_date:
        return Message(
            "The public page is out of date: it shows release %(number)s. Publish release %(latest)s.",
            number=public.number,
            latest=up_to_date.number,
        )
    return Message(
        "The public page is out of date: it shows release %(number)s, and the results have changed since. "
        "Freeze and publish a new release.",
        number=public.number,
    )
