"""The rules of challenges, test sets, teams and submissions, which pages, the API and commands call."""
