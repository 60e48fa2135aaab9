from challenge import registry
from challenge.problems import Message
from judging.judges import uses_judge

registry.tabs.append(registry.Tab(Message("Judge"), "judge", "evaluate", 42, applies=uses_judge, icon="scale"))
