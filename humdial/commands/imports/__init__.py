from humdial.cli import ModuleGroup

command = ModuleGroup(package=__name__, help="Import a test set, a submission, ratings or verdicts.")
