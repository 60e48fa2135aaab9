"""Tells which protocols are full-duplex ones. It is imported at start-up, so it imports no mathematics."""

from challenge.protocol import Protocol


def is_full_duplex(protocol: Protocol) -> bool:
    return any("cell" in task.options or "component" in task.options for task in protocol.tasks)


def has_anchors(protocol: Protocol) -> bool:
    """Whether the protocol is scored by Equation 2."""
    return any("component" in task.options for task in protocol.tasks)
