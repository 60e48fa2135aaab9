from datetime import UTC, datetime

import pytest
from django.urls import reverse
from django.utils import timezone

from challenge.common.problems import InputError
from challenge.domain.deadlines import ANYWHERE_ON_EARTH, deadline_from_clock, is_past_deadline


@pytest.mark.parametrize(
    ("zone", "last_minute"),
    [
        (ANYWHERE_ON_EARTH, "2026-07-02 11:59"),
        ("Asia/Shanghai", "2026-07-01 15:59"),
        ("Europe/London", "2026-07-01 22:59"),
    ],
)
def test_a_deadline_lasts_to_the_end_of_its_minute_in_its_zone(challenge, organizing, monkeypatch, zone, last_minute):
    url = reverse("settings", args=[challenge.slug])
    organizing.post(url, {"name": "Spring", "deadline": "2026-07-01T23:59", "deadline_zone": zone, "max_attempts": 3})
    assert 'value="2026-07-01T23:59"' in organizing.get(url).text
    challenge.refresh_from_db()
    minute = datetime.fromisoformat(last_minute).replace(tzinfo=UTC)
    monkeypatch.setattr(timezone, "now", lambda: minute.replace(second=59))
    assert not is_past_deadline(challenge)
    monkeypatch.setattr(timezone, "now", lambda: minute.replace(hour=minute.hour + 1, minute=0))
    assert is_past_deadline(challenge)


@pytest.mark.parametrize(
    ("clock", "zone", "complaint"),
    [
        ("2026-03-29 01:30", "Europe/London", "clocks change"),
        ("2026-10-25 01:30", "Europe/London", "clocks change"),
        ("2026-01-01 00:00", "../../etc/passwd", "not a time zone"),
        ("9999-12-31 23:59", ANYWHERE_ON_EARTH, "year"),
    ],
)
def test_a_time_that_names_no_one_moment_is_refused(clock, zone, complaint):
    with pytest.raises(InputError, match=complaint):
        deadline_from_clock(datetime.fromisoformat(clock), zone)
