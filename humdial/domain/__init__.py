"""The rules that span the apps: the checklist, tokens, backups and the checks of `doctor`."""
