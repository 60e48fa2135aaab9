"""The items that systems are given."""

from challenge.models import Challenge, Item
from challenge.readers.intake import ItemData


def played_items(challenge: Challenge) -> list[ItemData]:
    """All but the withdrawn ones. A withdrawn round is still played while other rounds of its dialogue are scored."""
    items = list(challenge.items.all())
    standing = {_dialogue_of(item) for item in items if not item.withdrawn}
    return [item.to_data_as_read() for item in items if _dialogue_of(item) in standing]


def _dialogue_of(item: Item) -> tuple[str, str, str]:
    return item.language, item.task, str(item.tags.get("dialogue", item.key))
