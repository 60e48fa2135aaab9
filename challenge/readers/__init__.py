"""Each reader turns a package in one layout into items or responses. Nothing here needs Django."""
