"""A message's code, which stays the same when its English text changes.

The code is a hash of the wording that the message was first released with, so a new message needs no entry here.
"""

import hashlib
from functools import lru_cache

# After rewording a released message, list it here as {new wording: first wording}. It may use no new %(name)s places.
REWORDED: dict[str, str] = {
    "A team is one system. Import its package, invite it to upload one, or drive a live system.": (
        "Import each team's package yourself, or invite the team to upload it."
    ),
    "The replies are kept here. Give this folder after the test set, or the system is driven anew.": (
        "The outputs go here. To resume after a break, give this folder as OUTPUTS."
    ),
    "Send each rater a personal link, or recruit a crowd with one link for all.": (
        "Each rater gets a personal link. No mail server is needed."
    ),
    "Some replies have other measurements.": "Some replies were measured anew.",
    "The table needs rows of both kinds: human and judge. Add a column “kind”, name it (--kind-column), or "
    "name the raters who are judges (--judge).": "The table needs rows of both kinds: human and judge.",
}


def first_wording(template: str) -> str:
    return REWORDED.get(template, template)


def code_of(template: str) -> str:
    return _hash(first_wording(template))


def current_wording(code: str, stored: str) -> str:
    """A message that was never reworded, or is no longer in use, reads as it was stored."""
    return next((new for new, first in REWORDED.items() if _hash(first) == code), stored)


@lru_cache(maxsize=4096)
def _hash(wording: str) -> str:
    return hashlib.sha256(wording.encode(errors="replace")).hexdigest()[:10]
