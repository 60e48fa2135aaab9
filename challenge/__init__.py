"""What all apps share: protocols, test sets, teams, submissions, audio, roles and jobs."""
