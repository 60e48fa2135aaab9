"""Building a test set: scripts are drafted, reviewed and performed, and the takes are assembled for import."""
