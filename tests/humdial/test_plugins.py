from pkgutil import resolve_name

from humdial import plugins


def test_every_entry_of_the_table_can_be_imported():
    tables = [table for name, table in vars(plugins).items() if name.isupper()]
    assert len(tables) == 10
    assert all(resolve_name(path) is not None for table in tables for path in table.values())
