"""The one settings module. It reads the environment; docs/operator.md lists every variable."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.utils.functional import lazy

from challenge.common import environment as env
from humdial import __version__
from humdial.mail_settings import mail_settings

HUMDIAL_VERSION = __version__
HUMDIAL_HOME = env.home()
# Unfinished and unimported uploads. With several machines, the web server and the import workers share it.
HUMDIAL_UPLOADS = Path(env.text("HUMDIAL_UPLOADS") or HUMDIAL_HOME / "uploads")
# The address at which people reach the server; links are made from it.
HUMDIAL_URL = env.site_address("HUMDIAL_URL")
# A proxy that sends this key is told which stored file a rater asked for, and sends the audio itself.
HUMDIAL_AUDIO_PROXY_KEY = env.text("HUMDIAL_AUDIO_PROXY_KEY")

HUMDIAL_SENDS_MAIL = bool(env.text("EMAIL_URL"))
vars().update(mail_settings(HUMDIAL_URL))
# Tries at signing a team up, from one address in 15 minutes.
HUMDIAL_SIGN_UP_RATE = env.count("HUMDIAL_SIGN_UP_RATE", 20)

HUMDIAL_JUDGE_URL = env.text("HUMDIAL_JUDGE_URL")
HUMDIAL_JUDGE_MODEL = env.text("HUMDIAL_JUDGE_MODEL")
HUMDIAL_JUDGE_KEY = env.text("HUMDIAL_JUDGE_KEY")
HUMDIAL_JUDGE_AUDIO = env.flag("HUMDIAL_JUDGE_AUDIO")
HUMDIAL_JUDGE_CONCURRENCY = env.count("HUMDIAL_JUDGE_CONCURRENCY", 8)

# Jobs that one worker process runs at once, by queue.
HUMDIAL_QUEUES = {
    "default": 3,
    "speech": env.speech_threads(),
    "judge": env.count("HUMDIAL_JUDGE_THREADS", 64),
    "drive": env.count("HUMDIAL_DRIVE_THREADS", 4),
}
# A job whose worker has been silent this long goes to another worker.
HUMDIAL_LEASE_SECONDS = env.count("HUMDIAL_LEASE_SECONDS", 20)

_package = Path(__file__).parent
_assets = _package if (_package / "templates").is_dir() else _package.parent  # a wheel, or a checkout
_https = HUMDIAL_URL.startswith("https://")

DEBUG = env.flag("HUMDIAL_DEBUG")
# The key is made on first use, so that commands which need no server store none.
SECRET_KEY = env.text("HUMDIAL_SECRET_KEY") or lazy(env.stored_secret_key, str)(HUMDIAL_HOME)
HUMDIAL_ENCRYPTION_KEY = env.text("HUMDIAL_ENCRYPTION_KEY")  # without it, one is generated in the store
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.words("HUMDIAL_ALLOWED_HOSTS")]
if HUMDIAL_URL:
    ALLOWED_HOSTS.append(urlsplit(HUMDIAL_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [HUMDIAL_URL]

HUMDIAL_APPS = ["challenge", "annotation", "judging", "driving", "authoring", "scoring", "humdial"]
INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "django_htmx",
    "django_filters",
    "rest_framework",
    "drf_spectacular",
    *HUMDIAL_APPS,
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "annotation.views.shortcut.rater_shortcut",
    "challenge.ui.static_files.StaticFilesMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "challenge.ui.middleware.DamagedFileMiddleware",
]
HUMDIAL_MENU = "humdial.menu.MENU"
ROOT_URLCONF = "humdial.urls"
WSGI_APPLICATION = "humdial.wsgi.application"
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "challenge.ui.navigation.challenge_context",
            ],
            "libraries": {
                "ui": "challenge.ui.tags.components",
                "charts": "challenge.ui.tags.charts",
                "panel": "annotation.views.tags",
                "leaderboard": "scoring.views.tags",
                "authoring": "authoring.views.tags",
            },
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "challenge.ui.tags.text"],
        },
    }
]

_database: dict[str, Any] = dict(
    dj_database_url.parse(env.text("DATABASE_URL"))
    if env.text("DATABASE_URL")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HUMDIAL_HOME / "humdial.sqlite3"}
)
if "sqlite" in _database["ENGINE"]:
    # Without these, concurrent raters meet "database is locked"; FULL makes "Saved" survive a power cut.
    _database["CONN_MAX_AGE"] = None
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    from humdial.postgresql import Connection

    _database["DISABLE_SERVER_SIDE_CURSORS"] = True  # they outlive their transaction, which breaks behind PgBouncer
    _database["CONN_HEALTH_CHECKS"] = True
    # Judge threads outnumber PostgreSQL's connections, so they share a pool.
    _database.setdefault("OPTIONS", {})["pool"] = {
        "min_size": 1,
        "max_size": env.count("HUMDIAL_DATABASE_POOL", 20),
        "connection_class": Connection,
    }
    _database["OPTIONS"]["prepare_threshold"] = 1  # it bears only on the queries of annotation/domain/prepared.py
    # The API's rate limit counts here, so that the web processes of one server count together.
    CACHES = {
        "default": {
            "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
            "LOCATION": env.cache_folder() / "requests",
        }
    }
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "challenge.storage.files.AtomicFileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = Path(env.text("HUMDIAL_STORE") or HUMDIAL_HOME / "store")
if env.text("HUMDIAL_S3_BUCKET"):
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": env.text("HUMDIAL_S3_BUCKET"),
            "endpoint_url": env.text("HUMDIAL_S3_ENDPOINT") or None,
            "addressing_style": env.choice("HUMDIAL_S3_ADDRESSING_STYLE", "auto", "path", "virtual"),
            "signature_version": env.choice("HUMDIAL_S3_SIGNATURE_VERSION", "s3v4", "s3") or "s3v4",
            "max_memory_size": 16 * 2**20,
        },
    }
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

CELERY_BROKER_URL = env.text("CELERY_BROKER_URL", "memory://localhost")

AUTH_USER_MODEL = "challenge.User"
AUTHENTICATION_BACKENDS = ["challenge.accounts.sessions.Backend"]
SESSION_ENGINE = "challenge.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "humdial.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser", "rest_framework.parsers.MultiPartParser"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "humdial.api.pagination.Pages",
    "DEFAULT_THROTTLE_CLASSES": [
        "rest_framework.throttling.AnonRateThrottle",
        "rest_framework.throttling.UserRateThrottle",
    ],
    "DEFAULT_THROTTLE_RATES": {"anon": "60/minute", "user": f"{env.count('HUMDIAL_API_RATE', 1200)}/minute"},
    "DEFAULT_SCHEMA_CLASS": "humdial.api.schema.Schema",
    "EXCEPTION_HANDLER": "humdial.api.errors.handle_error",
    "NUM_PROXIES": 0,  # The web server has already put the client's address, from the proxy, into REMOTE_ADDR.
}
SPECTACULAR_SETTINGS = {
    "TITLE": "humdial-eval",
    "VERSION": __version__,
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # leaves choices inline, as several models have a "state" of their own
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "media-src": ["'self'", "blob:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
if _https:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = [r"^health/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [_assets / "locale"]  # hatch_build.py compiles the catalogues.
TIME_ZONE = env.text("HUMDIAL_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        **{name: {"level": env.text("HUMDIAL_LOG_LEVEL", "WARNING").upper()} for name in HUMDIAL_APPS},
    },
}
