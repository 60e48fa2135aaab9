"""The published rows of 2026 beside a challenge's own. They are only shown: no ranking, export or release has them."""

from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from challenge.common.problems import Message
from challenge.protocol import Protocol
from challenge.protocol.prompts import supplied_prompt_hashes
from scoring.aggregators.duplex.options import ANCHOR_PRESETS, Equation2Options
from scoring.aggregators.results import OVERALL, Results
from scoring.domain.duplex.delay_anchors import pinned_anchors
from scoring.domain.duplex.protocols import has_anchors
from scoring.domain.leaderboard.grids import Grid, leaderboard_grids
from scoring.domain.leaderboard.links import Links
from scoring.domain.leaderboard.published import TABLES, published_tracks

OTHER_ANCHORS = Message(
    "Your delay scores are measured against other anchors than those of 2026 (0.624 s and 2.531 s), so they and the "
    "finals are on another scale."
)
OTHER_WEIGHTS = Message("Your protocol's weights are not those of 2026, so the finals are on another scale.")


@dataclass(frozen=True)
class Reference:
    grids: list[Grid]
    obstacles: list[Message]  # settings that put the finals on another scale
    differences: list[Message]

    @property
    def needs_anchors(self) -> bool:
        return OTHER_ANCHORS in self.obstacles


def find_reference(protocol: Protocol, results: Results, scope: str, *, parts: bool = False) -> Reference | None:
    """None unless the protocol is one of HumDial's two tracks, edited or not."""
    if protocol.name not in TABLES:
        return None
    track = next(each for each in published_tracks() if each.protocol.name == protocol.name)
    if scope not in (OVERALL, *track.results.languages):
        return None
    obstacles = []
    if _weights(protocol, results) != _weights(track.protocol, track.results):
        obstacles.append(OTHER_WEIGHTS)
    if has_anchors(protocol) and pinned_anchors(protocol) != ANCHOR_PRESETS["2026"]:
        obstacles.append(OTHER_ANCHORS)
    grids = [
        replace(grid, rank_heading=grid.rank_heading and _("In 2026"), is_published=True)
        for grid in leaderboard_grids(track.results, scope, Links(None), parts=parts)
    ]
    return Reference(grids, obstacles, list_differences(protocol))


def list_differences(protocol: Protocol) -> list[Message]:
    """The ways in which a challenge may differ from 2026 whatever its settings are."""
    judged = {task.key for task in protocol.tasks if task.judge}
    if own := sorted(judged - supplied_prompt_hashes(protocol).keys()):
        prompts = Message(
            "Prompts: these tasks use this platform's own, and not the organisers': %(tasks)s.", tasks=", ".join(own)
        )
    else:
        prompts = Message("Prompts: yours are supplied. They match only if they are the organisers' files.")
    if has_anchors(protocol):
        judge = Message("Judge: 2026 used deepseek-chat. Another model gives other labels, even with the same prompts.")
        rest = [
            Message(
                "Recogniser: 2026 used Parakeet and Paraformer. Other words and word times move labels and delays."
            ),
            Message("Hardware: delays depend on where a system was run."),
        ]
    else:
        judge = Message("Judge: 2026 used Qwen3-Omni. Another model gives other scores, even with the same prompts.")
        rest = [Message("Raters: yours are other people, who may be stricter or kinder.")]
    return [judge, prompts, *rest, Message("Test set: the published figures are from the official one.")]


def _weights(protocol: Protocol, results: Results) -> dict[str, float]:
    weights = {column.key: round(column.weight, 6) for column in results.columns if column.weight}
    if has_anchors(protocol):
        weights["baseline_points"] = Equation2Options.model_validate(protocol.scoring).baseline_points
    return weights
