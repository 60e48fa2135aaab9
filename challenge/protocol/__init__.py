"""A benchmark's rules as data."""

from challenge.protocol.loader import builtin_protocols, load_protocol, parse_protocol, read_protocol_source
from challenge.protocol.schema import Component, Dimension, Fault, Judging, Level, Protocol, Settings, Task, Text
from challenge.protocol.warnings import find_protocol_warnings

__all__ = [
    "Component",
    "Dimension",
    "Fault",
    "Judging",
    "Level",
    "Protocol",
    "Settings",
    "Task",
    "Text",
    "builtin_protocols",
    "find_protocol_warnings",
    "load_protocol",
    "parse_protocol",
    "read_protocol_source",
]
