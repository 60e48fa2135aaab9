from pkgutil import resolve_name

import click

from humdial import cli, plugins


def test_every_entry_of_the_table_can_be_imported():
    tables = [table for name, table in vars(plugins).items() if name.isupper()]
    assert len(tables) == 10
    assert all(resolve_name(path) is not None for table in tables for path in table.values())


def test_the_help_lists_every_command_once(humdial):
    listed = " ".join(cli.SECTIONS.values()).split()
    assert sorted(listed) == cli.main.list_commands(click.Context(cli.main))
    assert "with no server:\n  evaluate " in humdial("--help").stdout
