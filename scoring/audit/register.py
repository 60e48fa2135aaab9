from challenge import registry
from challenge.problems import Message
from judging.judges import uses_judge

registry.tabs.append(registry.Tab(Message("Judge audit"), "audit", "results", 65, applies=uses_judge, icon="search"))
