"""Reading and writing the delay anchors: the two delays that the delay score is measured against."""

import math

import tomlkit

from challenge.common.problems import InputError
from challenge.protocol import Protocol, parse_protocol
from scoring.aggregators.duplex.options import ANCHOR_PRESETS, Anchors, Equation2Options
from scoring.domain.duplex.protocols import has_anchors

FROM_THE_TEAMS = "teams"
KEYS = ("anchors", "pinned_fastest", "pinned_baseline")  # of the protocol's [scoring] table
ANCHORS_HELP = "The delay score's anchors: 2026 (0.624 s and 2.531 s), FASTEST,BASELINE in seconds, or teams."


def pinned_anchors(protocol: Protocol) -> Anchors:
    rules = Equation2Options.model_validate(protocol.scoring).rules()
    return Anchors(rules.pinned_fastest, rules.pinned_baseline)


def read_anchors(text: str) -> Anchors:
    """A preset's name, two delays with a comma between them, or "teams" for none."""
    if named := {**ANCHOR_PRESETS, FROM_THE_TEAMS: Anchors(None, None)}.get(text.strip().casefold()):
        return named
    try:
        fastest, baseline = map(float, text.split(","))
    except ValueError:
        raise InputError(
            "Give the anchors as 2026, as teams, or as the fastest delay and the baseline's in seconds: 0.6,2.5."
        ) from None
    return Anchors(fastest, baseline)


def write_anchors(source: str, anchors: Anchors) -> str:
    """The protocol's text with these anchors in place of any that it had."""
    wanted = _settings_for(parse_protocol(source), anchors)
    document = tomlkit.parse(source)
    scoring = document.setdefault("scoring", tomlkit.table())
    for key in KEYS:
        if wanted.get(key) is None:
            scoring.pop(key, None)
        else:
            scoring[key] = wanted[key]
    return tomlkit.dumps(document)


def with_anchors(protocol: Protocol, anchors: Anchors) -> Protocol:
    """A copy with these anchors in place of any that it had."""
    scoring = {**protocol.scoring, **dict.fromkeys(KEYS), **_settings_for(protocol, anchors)}
    return protocol.model_copy(update={"scoring": scoring})


def _settings_for(protocol: Protocol, anchors: Anchors) -> dict[str, str | float | None]:
    if not has_anchors(protocol):
        raise InputError("This protocol has no delay score, so it has no anchors.")
    fastest, baseline = anchors
    if not all(seconds is None or 0 < seconds < math.inf for seconds in anchors):
        raise InputError("A delay must be a number of seconds above 0.")
    if fastest is not None and baseline is not None and fastest >= baseline:
        raise InputError("The fastest delay must be less than the baseline's.")
    preset = next((name for name, known in ANCHOR_PRESETS.items() if known == anchors), None)
    return {"anchors": preset} if preset else {"pinned_fastest": fastest, "pinned_baseline": baseline}
