"""Template filters. `can_assemble` lets the test set's page, in an app below this one, offer to build a test set."""

from django import template

from authoring.assembly.rules import can_assemble
from challenge.common.tables.writer import Sheet, csv_address

register = template.Library()
register.filter(can_assemble)


@register.filter
def links_as_csv(links: list[tuple[str, str | None]]) -> str:
    return csv_address(Sheet("Links", ["name", "link"], [[name, url] for name, url in links if url]))
