from challenge import registry
from challenge.problems import Message

registry.tabs.append(registry.Tab(Message("Overview"), "challenge-overview", "setup", 0, icon="home"))
