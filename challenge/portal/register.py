from challenge import registry
from challenge.problems import Message

registry.job_handlers.add("portal.inputs", "challenge.portal.inputs.build_inputs")
registry.tabs.append(
    registry.Tab(Message("Your submissions"), "portal", "evaluate", 30, roles=("team",), icon="upload")
)
