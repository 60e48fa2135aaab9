"""Background work. A job is a row in the database, and a message only wakes a worker."""
