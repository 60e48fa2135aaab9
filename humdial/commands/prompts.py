from collections.abc import Sequence
from pathlib import Path

import click
from django.db import transaction

from challenge.common.problems import InputError
from challenge.common.text import read_text_file
from challenge.domain.challenges import replace_protocol
from challenge.models import Challenge
from challenge.protocol import Protocol
from challenge.protocol.prompts import supplied_prompt_hashes
from challenge.storage.consistency import lock
from humdial.terminal import challenge_argument, print_amendment, print_table, warn
from judging.domain.judges import judged_tasks
from judging.domain.supplied_prompts import NOT_FENCED_OFF, prompt_warnings, with_built_in_prompts, with_prompt


@click.command()
@challenge_argument
@click.argument("files", metavar="[[TASK=]FILE]...", nargs=-1)
@click.option("--built-in", metavar="TASK", multiple=True, help="Go back to the built-in prompt for this task.")
@click.option("--reason", default="", help="For the audit log.")
@click.option("--yes", is_flag=True, help="Do not ask, even if verdicts stop counting.")
def command(challenge: Challenge, files: Sequence[str], built_in: Sequence[str], reason: str, yes: bool) -> None:
    """Supply the judge's prompts as files, or list those in use.

    A FILE without a TASK serves all judged tasks. In a supplied prompt, replies are not fenced off from the
    instructions.
    """
    source = challenge.protocol_source
    source = with_prompt_files(with_built_in_prompts(source, built_in) if built_in else source, files)
    if source != challenge.protocol_source:
        _amend(challenge, source, reason, ask=not yes)
    hashes = supplied_prompt_hashes(challenge.protocol)
    rows = [[task, "supplied" if task in hashes else "built-in", hashes.get(task)] for task in judged_tasks(challenge)]
    print_table(["task", "prompt", "sha256"], rows)
    warn_of_prompts(challenge.protocol)


def with_prompt_files(source: str, arguments: Sequence[str]) -> str:
    """Each argument is FILE or TASK=FILE. A file for one task wins over the file for all."""
    files: dict[str, str] = {}
    for argument in arguments:
        task, file = argument.split("=", 1) if "=" in argument and not Path(argument).is_file() else ("", argument)
        if files.setdefault(task, file) != file:
            raise InputError("Two prompts are given for one task. Name each file's task, as in task1=first.txt.")
    for task, file in sorted(files.items()):
        source = with_prompt(source, read_text_file(Path(file).expanduser()), [task] if task else [], file=file)
    return source


def warn_of_prompts(protocol: Protocol) -> None:
    if supplied_prompt_hashes(protocol):
        for warning in [NOT_FENCED_OFF, *prompt_warnings(protocol)]:
            warn(warning)


def _amend(challenge: Challenge, source: str, reason: str, *, ask: bool) -> None:
    from scoring.domain.amendments import preview_amendment  # It loads SciPy, which `create` does not need.

    amendment = preview_amendment(challenge, source)
    print_amendment(amendment)
    if ask and amendment.effects:
        click.confirm("Change the prompts?", abort=True, err=True)
    with transaction.atomic():
        if lock(challenge).protocol_source != challenge.protocol_source:
            raise InputError("Nothing was saved, because the protocol was changed meanwhile. Run the command again.")
        replace_protocol(challenge, source, reason=reason)
