"""One module for each part of the API, with its serializers and its views."""
