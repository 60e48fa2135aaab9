"""The script in docs/api.md, against a real server and worker."""

import re
import shutil
import subprocess
import sys

from benchmarks.harness.stand_in_judge import StandInJudge
from benchmarks.installation import ROOT

LEVELS = {"Aurora": 5, "Basalt": 1, "Cinder": 3}


def test_the_manual_s_script_runs_a_whole_challenge(this_installation, administrator, track1_corpus, tmp_path):
    (tmp_path / "script.py").write_text(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.S)[1]
    )
    shutil.make_archive(tmp_path / "testset", "zip", track1_corpus / "testset")
    (tmp_path / "submissions").mkdir()
    rows = ["rater,system,item,task3_d2,task3_d3"]
    for team, level in LEVELS.items():
        shutil.copy(track1_corpus / f"submissions/{team}.zip", tmp_path / "submissions")
        rows += [
            f"Ann,{team},task3_3_{language}_0001_000{n},{level},{level}" for language in ("zh", "en") for n in (1, 2, 3)
        ]
    (tmp_path / "ratings.csv").write_text("\n".join(rows))

    with StandInJudge(score=lambda material, dimension, levels: 3) as judge:
        this_installation.variables.update(judge.environment)
        token = this_installation.run("token", "administrator").stdout.strip()
        with this_installation.serving() as server:
            command = [sys.executable, tmp_path / "script.py", server.url, tmp_path]
            result = subprocess.run(command, env={"HUMDIAL_TOKEN": token}, capture_output=True, text=True)
    # Cinder's 3s lose 2 points on a third of its Chinese items, and on a third of English task 2: 3 - 1/3 - 1/15.
    assert result.stdout.splitlines() == ["1 Aurora 4.0", "2 Cinder 2.6", "3 Basalt 2.0"], result.stderr
    assert this_installation.run("verify", tmp_path / "release.zip", check=False).returncode == 0
