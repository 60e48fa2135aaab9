"""The consent text and instructions of a study: the organizer's, or else the standard ones."""

from django.utils import translation
from django.utils.translation import gettext as _

from annotation.domain.blinding.cards import interface_language
from annotation.models import Method, Study


def consent_text(study: Study, language: str) -> str:
    if written := study.consent_text.get(language, "").strip():
        return str(written)
    with translation.override(interface_language(language)):
        if study.challenge.protocol.is_listening_test:
            purpose = _("You are asked to listen to recordings and rate them, for research that compares systems.")
        else:
            purpose = _(
                "You are asked to rate replies given by voice assistants, for research that compares such systems. "
                "Some of the conversations are about upsetting events."
            )
        terms = _(
            "We record your answers, when you gave them, how long you listened, and what you tell us about "
            "yourself. The organizers see these under your name. Published results and data never carry your name.\n\n"
            "Taking part is voluntary. You may stop at any time, and may ask the organizers to leave your ratings out."
        )
    return f"{purpose}\n\n{terms}"


def instructions(study: Study, language: str) -> str:
    if written := study.instructions.get(language, "").strip():
        return str(written)
    of_protocol = study.challenge.protocol.rater_instructions
    if of_protocol and (study.purpose == Study.Purpose.OFFICIAL or study.from_protocol):
        return of_protocol.pick(language)
    with translation.override(interface_language(language)):
        if study.method == Method.MUSHRA:
            return _(
                "You will be given several versions of one recording, in a new order each time. Switch between them "
                "as they play, and score each from 0 to 100. We want your own opinion."
            )
        if study.is_side_by_side:
            return _(
                "You will be given two replies at a time, A and B. Take in the whole of both, then say which is "
                "better. Which system is A changes at random. We want your own opinion."
            )
        return _(
            "You will be given replies from several systems, one at a time and in random order. Take in the whole "
            "reply, then answer each question with the description that fits best.\n\n"
            "Judge each reply by itself, and keep the questions apart. We want your own opinion."
        )
