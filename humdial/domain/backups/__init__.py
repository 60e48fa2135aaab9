"""One archive with everything that a server holds, in a form that any of the supported databases can load."""
