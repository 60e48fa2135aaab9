import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from humdial.domain.tokens import issue_token


@pytest.fixture
def api_of(db):
    cache.clear()

    def make(user):
        return APIClient(headers={"Authorization": f"Bearer {issue_token(user, 'Tests')}"})

    return make


@pytest.fixture
def api(api_of, member, track1):
    return api_of(member(track1))
