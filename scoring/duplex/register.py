from challenge import registry
from challenge.problems import Message
from judging.verdictfiles.formats import VERDICT_FORMATS
from scoring.duplex.protocols import is_full_duplex

registry.aggregators.add("duplex", "scoring.duplex.aggregator.DuplexAggregator")
VERDICT_FORMATS.add("content-tags", "scoring.duplex.label_files.ContentTags")
registry.tabs.append(
    registry.Tab(
        Message("Turn-taking"),
        "duplex-scenarios",
        "results",
        62,
        applies=lambda challenge: is_full_duplex(challenge.protocol),
        icon="wave",
    )
)
