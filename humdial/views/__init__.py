"""The pages that span the apps: a challenge's overview, API tokens and the health checks."""
