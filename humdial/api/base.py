"""The base classes of the API's resources, with their access checks."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.fields import BooleanField, DictField, empty
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer
from rest_framework.viewsets import GenericViewSet

from challenge.accounts.access import Access, find_access
from challenge.accounts.receipts import Result, run_once_by_key
from challenge.common.storable import is_storable
from challenge.common.text import storable_text
from challenge.models import Challenge, Role, User

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location="header",
    description="Random text. The same request with the same key is not carried out again, but gets the first answer.",
)


def _refuse_unstorable(body: object) -> None:
    for name, value in body.items() if isinstance(body, dict) else ():
        if not is_storable(value):
            raise ValidationError({storable_text(name): _("This holds a character or number that cannot be stored.")})


def _read_form_strictly(form: QueryDict, body: Any) -> None:
    """DRF takes a form for a web page's. It would read a switch that is left out as off, and an object as empty."""
    for name, field in body.fields.items():
        if isinstance(field, BooleanField):
            field.default_empty_html = empty
        elif isinstance(field, DictField) and form.get(name):
            advice = _("In a form, send each entry as a field named %(name)s.KEY.")
            raise ValidationError({name: advice % {"name": name}})


class Resource(GenericViewSet[Any]):
    title: Any = ""  # its heading in the reference
    summaries: dict[str, Any] = {}  # by action
    lookup_value_converter = "int"

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def read(self, serializer: type[BaseSerializer[Any]], **options: Any) -> dict[str, Any]:
        """The request's body, checked."""
        _refuse_unstorable(self.request.data)  # before a field's error can quote it
        body = serializer(data=self.request.data, **options)
        if isinstance(self.request.data, QueryDict):
            _read_form_strictly(self.request.data, body)
        body.is_valid(raise_exception=True)
        _refuse_unstorable(body.validated_data)  # Text may have been read as JSON, or as a number.
        return dict(body.validated_data)

    def once(self, action: Callable[[], Result]) -> Result:
        """Runs the action in a transaction, unless this request came before with the same Idempotency-Key."""
        request = self.request
        key = request.headers.get("Idempotency-Key", "")
        return run_once_by_key(key, [self.user.pk, request.path, request.data], action)

    def require_administrator(self) -> None:
        if not self.user.is_superuser:
            raise PermissionDenied


class ChallengeResource(Resource):
    """Guarded as `challenge_view` guards pages. `scope` is the lookup from the queryset's model to its challenge."""

    roles: Sequence[str] = (Role.ORGANIZER,)
    shows_teams = True
    scope = "challenge"
    access: Access

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        self.access = find_access(self.kwargs["slug"], self.user)
        allowed = any(self.access.allows(role, request.method or "") for role in self.roles)
        if not allowed or (self.shows_teams and self.access.hides_teams):
            raise PermissionDenied

    @property
    def challenge(self) -> Challenge:
        return self.access.challenge

    def get_queryset(self) -> QuerySet[Any]:
        everything = super().get_queryset()
        if getattr(self, "swagger_fake_view", False):
            return everything.none()
        return everything.filter(**{self.scope: self.challenge})
