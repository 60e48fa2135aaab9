from django.apps import AppConfig

from humdial.features import feature_modules


class HumdialConfig(AppConfig):
    name = "humdial"

    def ready(self) -> None:
        feature_modules("register")
