"""What a study's ratings say about its progress, its agreement and its raters. Nothing here changes anything."""
