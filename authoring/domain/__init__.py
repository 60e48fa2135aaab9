"""The rules of scripts, actors and takes."""
