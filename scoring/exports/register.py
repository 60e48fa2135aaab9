from challenge import registry
from challenge.problems import Message

registry.tabs.append(registry.Tab(Message("Exports"), "exports", "results", 66, icon="download"))
