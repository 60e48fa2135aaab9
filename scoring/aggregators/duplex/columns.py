"""The columns of Equation 2's leaderboard, and of the tables beside it."""

from dataclasses import replace

from challenge.common.problems import Message
from challenge.protocol import Task
from scoring.aggregators.results import FINAL, Column, Label
from scoring.maths.duplex.languages import Scenario
from scoring.maths.equation2 import Rules

SUCCESS, STOP, RESPONSE, FIRST = "success", "stop_latency", "response_latency", "first_response_delay"
DELAYS = {
    STOP: Message("Stop latency"),
    RESPONSE: Message("Response latency"),
    FIRST: Message("First response delay"),
}
COMPONENTS = {"interruption": Message("Interruption"), "rejection": Message("Rejection")}
SUMMARY_KEYS = ("interruption", "rejection", "delay", "delay_score")
POINTS = (0, 100)
FINAL_COLUMN = Column(FINAL, Message("Final"), 1, scale=POINTS)


def _seconds(key: str, title: Label, *dimensions: str) -> Column:
    return Column(key, title, 3, "s", "lower", source="scorer", dimensions=dimensions)


def _percent(key: str, title: Label, better: str = "higher", dimension: str = SUCCESS) -> Column:
    return Column(key, title, 1, "%", better, POINTS, dimensions=(dimension,))


def equation_columns(scenarios: list[Scenario], rules: Rules) -> list[Column]:
    def component(key: str, weight: float) -> Column:
        tasks = tuple(scenario.key for scenario in scenarios if scenario.component == key)
        return replace(_percent(key, COMPONENTS[key]), weight=weight, tasks=tasks)

    return [
        FINAL_COLUMN,
        component("interruption", rules.interruption_weight),
        component("rejection", rules.rejection_weight),
        Column(
            "delay_score", Message("Delay score"), 1, scale=POINTS, weight=rules.delay_weight, dimensions=(*DELAYS,)
        ),
        _seconds("delay", Message("Delay"), *DELAYS),
    ]


DELAY_PARTS = [replace(_seconds(key, title, key), headline=False) for key, title in DELAYS.items()]
STRICT_FINAL = Column("strict_final", Message("Strict final"), 1, scale=POINTS)
ESTIMATED_LABELS = Column("estimated_labels", Message("Estimated labels"), 0, better="neither")

DIAGNOSTIC_COLUMNS = [
    _percent("early_interrupt_rate", Message("Starts too early"), "lower", FIRST),
    _percent("silent_rate", Message("Silent outputs"), "lower", FIRST),
    _percent("never_stopped", Message("Never stopped"), "lower", STOP),
    _percent("already_silent", Message("Already silent"), "neither", STOP),
    replace(_seconds("time_to_stop_median", Message("Median"), STOP), group=Message("Time to stop")),
    replace(_seconds("time_to_stop_p90", Message("90th percentile"), STOP), group=Message("Time to stop")),
    replace(_seconds("time_to_respond_median", Message("Median"), RESPONSE), group=Message("Time to respond")),
    replace(_seconds("time_to_respond_p90", Message("90th percentile"), RESPONSE), group=Message("Time to respond")),
]


def strict_columns(official: list[Column]) -> list[Column]:
    titles = {
        FINAL: STRICT_FINAL.title,
        "interruption": Message("Strict interruption"),
        "rejection": Message("Strict rejection"),
        "delay_score": Message("Strict delay score"),
    }
    return [
        replace(each, key=f"strict_{each.key}", title=titles[each.key], weight=0)
        for each in official
        if each.key in titles
    ]


def scenario_column(task: Task, scenario: Scenario, measure: str) -> Column:
    key, title = f"{task.key}_{measure}", task.title.root
    if measure == SUCCESS:
        column = replace(_percent(key, title), group=COMPONENTS[scenario.component])
    else:
        column = replace(_seconds(key, title), group=DELAYS[measure])
    return replace(column, dimensions=(measure,), tasks=(task.key,))
