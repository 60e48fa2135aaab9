"""Who may use each route of the API, in the words of tests/journeys/routes.py."""

API_AUDIENCES = {}
