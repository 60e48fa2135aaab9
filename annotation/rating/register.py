from challenge import registry
from challenge.problems import Message

registry.job_handlers.add("prepare-audio", "annotation.rating.preparing.prepare_audio")
registry.tabs.append(registry.Tab(Message("Rate clips"), "rate", "evaluate", 35, roles=("rater",), icon="headphones"))
