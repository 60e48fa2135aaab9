"""Lets the test set's page, in an app below this one, offer to build a test set."""

from django import template

from authoring.assembly.rules import can_assemble

register = template.Library()
register.filter(can_assemble)
