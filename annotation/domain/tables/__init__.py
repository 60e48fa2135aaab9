"""Tables of ratings that were made elsewhere."""
