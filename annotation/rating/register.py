from challenge import registry
from challenge.problems import Message

registry.tabs.append(registry.Tab(Message("Rate clips"), "rate", "evaluate", 35, roles=("rater",), icon="headphones"))
