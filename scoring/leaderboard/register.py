from challenge import registry
from challenge.problems import Message

registry.tabs.append(registry.Tab(Message("Leaderboard"), "leaderboard", "results", 50, icon="trophy"))
