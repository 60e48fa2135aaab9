"""The components of the design system. Their markup is in `templates/challenge/ui/`."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django import template
from django.core.paginator import Page
from django.forms import BaseForm, BoundField
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timezone import localtime

from challenge.ui.icons import ICONS

TONE_ICONS = {
    "good": "check-circle",
    "success": "check-circle",
    "warn": "alert",
    "warning": "alert",
    "bad": "x-circle",
    "error": "x-circle",
}

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>', ICONS[name])


@register.simple_block_tag
def notice(content: str, tone: str = "info", role: str = "") -> str:
    context = {"content": content, "tone": tone, "role": role, "icon_name": TONE_ICONS.get(tone, "info")}
    return render_to_string("challenge/ui/notice.html", context)


@register.simple_block_tag
def empty_state(content: str, title: str, icon: str = "wave") -> str:
    return render_to_string("challenge/ui/empty.html", {"content": content, "title": title, "icon_name": icon})


@register.simple_block_tag
def table(content: str, label: str, css: str = "") -> SafeString:
    """A table that scrolls sideways on a small screen, by keyboard too."""
    markup = '<div class="table {}" role="group" tabindex="0" aria-label="{}"><table>{}</table></div>'
    return format_html(markup, css, label, content)


@register.inclusion_tag("challenge/ui/stat.html")
def stat(label: str, value: object, note: str = "", tone: str = "") -> dict[str, object]:
    return {"label": label, "value": value, "note": note, "tone": tone}


@register.inclusion_tag("challenge/ui/progress.html")
def progress(done: int, total: int | None, label: str, tone: str = "", bare: bool = False) -> dict[str, object]:
    """With a total of None, the bar only shows that work goes on."""
    return {"done": done, "total": total, "label": label, "tone": tone, "bare": bare}


@register.inclusion_tag("challenge/ui/copy_link.html")
def copy_link(text: str, label: str) -> dict[str, object]:
    return {"text": text, "label": label}


@register.inclusion_tag("challenge/ui/pagination.html", takes_context=True)
def pagination(context: template.RequestContext, page: "Page[Any]") -> dict[str, object]:
    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)
    return {"page": page, "numbers": numbers, "query": context.request.GET}


@register.inclusion_tag("challenge/ui/field.html")
def field(bound: BoundField) -> dict[str, object]:
    return {"field": bound}


@register.inclusion_tag("challenge/ui/fields.html")
def fields(form: BaseForm) -> dict[str, object]:
    return {"form": form}


@register.inclusion_tag("challenge/ui/form_errors.html")
def form_errors(form: BaseForm) -> dict[str, object]:
    """The errors that belong to no one field, for a form whose fields are laid out one by one."""
    return {"form": form}


@register.simple_tag
def moment(when: datetime | None) -> str:
    """A date and time with its zone. The browser restates it in the reader's own."""
    if when is None:
        return "–"
    return format_html('<time datetime="{}">{}</time>', when.isoformat(), f"{localtime(when):%Y-%m-%d %H:%M %Z}")


@register.inclusion_tag("challenge/ui/problems.html")
def problem_list(problems: Iterable[object]) -> dict[str, object]:
    return {"problems": problems}


@register.simple_tag(takes_context=True)
def subtab(context: template.RequestContext, url: str, label: str, current: bool | None = None) -> SafeString:
    """A link in `.subtabs` or `.segments`. Unless told, it is current when it leads to this page."""
    if current is None:
        current = url == context.request.path
    return format_html('<a href="{}"{}>{}</a>', url, SafeString(' aria-current="page"' if current else ""), label)


@register.simple_tag(takes_context=True)
def refreshing(context: template.RequestContext, seconds: int = 2) -> SafeString:
    """Attributes that make the element with the id "live" replace itself with its newer state."""
    attributes = 'hx-get="{}" hx-trigger="every {}s" hx-select="#live" hx-swap="outerHTML" hx-disinherit="*"'
    return format_html(attributes, context.request.get_full_path(), seconds)
