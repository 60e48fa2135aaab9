from challenge import registry
from challenge.models import Challenge
from challenge.problems import Message


def _has_raters(challenge: Challenge) -> bool:
    """A judge audit can bring raters to a protocol that has none of its own."""
    return any(dimension.levels for dimension in challenge.protocol.dimensions)


def _has_study(challenge: Challenge) -> bool:
    return bool(challenge.protocol.dimensions_of(scored_by="raters")) or challenge.studies.exists()


registry.tabs.append(registry.Tab(Message("Raters"), "raters", "setup", 30, applies=_has_raters, icon="users"))
registry.tabs.append(
    registry.Tab(Message("Human rating"), "studies", "evaluate", 32, applies=_has_study, icon="activity")
)
