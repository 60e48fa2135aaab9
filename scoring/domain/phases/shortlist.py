"""The ranking from which a shortlist is chosen, and what the evidence says of a cut through it."""

from dataclasses import dataclass

from challenge.models import Challenge, Team
from challenge.storage.consistency import consistent_read
from scoring.aggregators.results import Results
from scoring.domain.phases.machine_scores import has_judge, has_machine_scores, rank_entries, tally_entries
from scoring.domain.results_cache import current_tallies, remember

COMPETING = (Team.Status.RANKED, Team.Status.ELIMINATED)


@dataclass(frozen=True)
class Cut:
    places: int
    above: list[str]  # more than `places` where teams share the last rank
    level: list[str]  # those who share that rank, if the cut falls among them
    undecided: list[str]  # the evidence allows them a rank on either side


@consistent_read()
def shortlist_ranking(challenge: Challenge, by: str = "") -> Results | None:
    """It is the same whoever is on the shortlist, and whatever raters say. None with nothing to rank."""
    if not has_machine_scores(challenge.protocol):
        return None
    tallies, judged = current_tallies(challenge, tally_entries), has_judge(challenge)
    entries = [each.tally for each in tallies.by_team.values() if each.team]
    contenders = {entry.team.name for entry in entries if entry.team.status in COMPETING}
    if not contenders:
        return None
    revision = [each.revision for each in tallies.by_team.values()], judged, by
    return remember(
        challenge.pk,
        "shortlist",
        revision,
        lambda: rank_entries(tallies.protocol, tallies.testset, entries, judged, by=by, contenders=contenders),
    )


def cut_after(results: Results, places: int) -> Cut:
    ranks = {each.team: each.rank for each in results.standings if each.rank}
    above = [team for team, rank in ranks.items() if rank <= places]
    level = [team for team in above if ranks[team] == ranks[above[-1]]] if len(above) > places else []
    # With too few items for a test, nothing is known of the order.
    ranges = {each.team: each.rank_range or (1, len(ranks)) for each in results.standings if each.rank}
    return Cut(places, above, level, [team for team, (best, worst) in ranges.items() if best <= places < worst])
