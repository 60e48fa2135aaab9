from challenge import registry
from judging.verdictfiles.formats import VERDICT_FORMATS

registry.aggregators.add("duplex", "scoring.duplex.aggregator.DuplexAggregator")
VERDICT_FORMATS.add("content-tags", "scoring.duplex.label_files.ContentTags")
