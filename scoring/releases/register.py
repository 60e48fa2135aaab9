from challenge import registry
from challenge.problems import Message

registry.job_handlers.add("release", "scoring.releases.freezing.run_release_job")
registry.tabs.append(registry.Tab(Message("Releases"), "releases", "results", 68, icon="archive"))
registry.tabs.append(
    registry.Tab(Message("Your scores"), "team-results", "results", 69, roles=("team",), icon="trophy")
)
