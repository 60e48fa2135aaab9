"""The pages about accounts, challenges, test sets, teams, submissions and runs."""
