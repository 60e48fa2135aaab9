"""Words for the settings in `Results.method`. Archives hold the keys and values, so those are never translated."""

from typing import Any

from django.utils.translation import gettext as _

from challenge.common.problems import Message
from challenge.ui.tags.text import say

TITLES = {
    "intervals": Message("Intervals"),
    "pairs": Message("Comparison of pairs"),
    "fastest_delay": Message("Fastest delay (s)"),
    "baseline_delay": Message("Baseline's delay (s)"),
    "anchors_pinned": Message("Delay anchors pinned"),
    "baseline_points": Message("Points for the baseline's delay"),
    "onset_source": Message("Start of speech found by"),
    "bootstrap_resamples": Message("Bootstrap resamples"),
    "bootstrap_seed": Message("Bootstrap seed"),
}
VALUES = {
    "words": Message("Word times"),
    "vad": Message("The speech detector"),
    "95%, clustered by rater and by item": Message("95%, clustered by rater and by item"),
    "t-tests, Holm's correction": Message("t-tests, Holm's correction"),
}


def describe_setting(key: str, value: Any) -> tuple[str, str]:
    if isinstance(value, bool):
        value = _("Yes") if value else _("No")
    elif isinstance(value, float):
        value = f"{value:.6g}"
    elif isinstance(value, str):
        value = VALUES.get(value, value)
    return say(TITLES.get(key, key)), say(value) or "–"
