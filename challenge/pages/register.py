from challenge.problems import Message
from challenge.registry import Tab, tabs

tabs.append(Tab(Message("Test set"), "testset", "setup", 10, icon="folder"))
tabs.append(Tab(Message("Teams"), "teams", "setup", 20, icon="flag"))
tabs.append(Tab(Message("Runs"), "runs", "evaluate", 50, icon="play"))
tabs.append(Tab(Message("Settings"), "settings", "manage", 85, icon="settings"))
tabs.append(Tab(Message("Audit log"), "log", "manage", 90, icon="list"))
