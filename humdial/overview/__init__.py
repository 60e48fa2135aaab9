"""A challenge's first page: what is done, and what comes next."""
