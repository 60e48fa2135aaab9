import pytest

from challenge.common.problems import InputError
from challenge.domain.challenges import create_challenge, find_challenge
from challenge.domain.edits import edit_team, rename_challenge
from challenge.domain.teams import add_team
from challenge.models import Challenge
from challenge.ui.tags.text import say


def test_challenges_go_by_the_one_rule_for_names(challenge, other_challenge):
    rename_challenge(challenge, "Été（春）")
    assert find_challenge("éTÉ(春)") == challenge
    with pytest.raises(InputError, match="exists already"):
        create_challenge("été(春)", challenge.protocol_source)
    with pytest.raises(InputError, match="exists already"):
        rename_challenge(other_challenge, "été(春)")


def test_between_two_older_challenges_only_the_exact_spelling_chooses(challenge, other_challenge):
    Challenge.objects.filter(pk=other_challenge.pk).update(name="Ｓpring round")
    assert [find_challenge(name) for name in ("Spring round", "Ｓpring round")] == [challenge, other_challenge]
    with pytest.raises(InputError, match="could mean any of"):
        find_challenge("spring round")


def test_the_log_says_what_a_name_and_a_detail_were_before(challenge):
    rename_challenge(challenge, "Summer round")
    assert say(challenge.log.first().message) == "Renamed the challenge from Spring round to Summer round."
    team = add_team(challenge, "Aurora")
    for others in (["Dawn"], ["Dusk"]):
        edit_team(team, "Aurora", others, "")
    assert say(challenge.log.first().message).endswith("\nOther names: from “Dawn” to “Dusk”.")
