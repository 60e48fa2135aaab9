import json

import pytest


@pytest.fixture
def run(humdial, tmp_path):
    """run(text or path, *options) gives the JSON of `agreement` with its standard error under "stderr"."""

    def run_command(table, *options, command="agreement", name="r.csv"):
        if isinstance(table, str):
            (tmp_path / name).write_text(table, encoding="utf-8")
            table = tmp_path / name
        result = humdial(command, table, "--json", *options)
        return {"groups": None, **json.loads(result.stdout or "{}"), "stderr": result.stderr}

    return run_command
