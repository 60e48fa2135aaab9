import json

import pytest

pytestmark = pytest.mark.postgresql
# It runs in an installation of its own, as it needs an empty database.
CREATE_THEN_MIGRATE = """
import json
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from challenge.storage.revisions import remove_triggers
from humdial.domain.database import open_database

def describe(cursor, table):
    columns = connection.introspection.get_table_description(cursor, table)
    constraints = connection.introspection.get_constraints(cursor, table)
    cursor.execute(f"SELECT count(*) FROM {table}")
    return {
        "rows": cursor.fetchone()[0],
        "columns": {column.name: str(column) for column in columns},
        "constraints": sorted(str(sorted(each.items())) for each in constraints.values()),
        "indexes": sorted(name for name, each in constraints.items() if each["index"]),
    }

def show():
    with connection.cursor() as cursor:
        tables = {table: describe(cursor, table) for table in connection.introspection.table_names()}
    print(json.dumps(tables | {"applied": sorted(MigrationRecorder(connection).applied_migrations())}))

open_database()
show()
remove_triggers()
with connection.schema_editor() as editor:
    for model in [*apps.get_models(), MigrationRecorder.Migration]:
        editor.delete_model(model)
call_command("migrate", verbosity=0)
show()
"""


def test_a_new_database_has_the_tables_and_rows_that_the_migrations_would_give(new_installation):
    output = new_installation.manage("shell", "-v0", "-c", CREATE_THEN_MIGRATE)
    created, migrated = map(json.loads, output.splitlines())
    assert ["annotation", "0003_fill_in_causes_of_pause"] in created["applied"]
    for tables in (created, migrated):  # Django's own migration makes this key wider than its model does.
        del tables["auth_group_permissions"]["columns"]["id"]
    assert created == migrated
