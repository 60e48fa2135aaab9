from challenge import registry
from challenge.problems import Message

registry.tabs.append(registry.Tab(Message("Members"), "members", "manage", 80, icon="key"))
