"""Forms that take a package. `templates/challenge/uploads/picker.html` shows their shared part."""

import os
from pathlib import Path
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from challenge.accounts.access import ChallengeRequest
from challenge.common import limits
from challenge.common.problems import InputError
from challenge.domain.uploads import find_upload, gone, receive_file
from challenge.models import Upload
from challenge.readers.intake import PackageKind, reader_for
from challenge.ui.forms import posted


class PackageForm(forms.Form):
    """The script sends the package ahead and fills in `upload`. Without the script it comes as `package`."""

    upload = forms.UUIDField(required=False)
    package = forms.FileField(required=False, allow_empty_file=True)

    most_gigabytes = limits.PACKAGE_BYTES // limits.GB
    package_kind: PackageKind = "testset"

    def __init__(self, request: ChallengeRequest, **options: Any) -> None:
        super().__init__(posted(request), request.FILES or None, **options)
        self.access = request.access

    def example_paths(self) -> list[str]:
        return reader_for(self.access.challenge.protocol).example_paths(self.package_kind)

    def kept_upload(self) -> Upload | None:
        """The upload that came with a refused form. It is offered again, so that a typo costs no second upload."""
        if not self.is_bound or self.data.get("path"):
            return None
        upload = find_upload(self.access.challenge, self.access.user, self.cleaned_data.get("upload"))
        return upload if upload and not upload.claimed else None

    def received_upload(self) -> Upload:
        if self.cleaned_data["package"] is not None:
            return receive_file(self.access.challenge, self.access.user, self.cleaned_data["package"])
        if not self.cleaned_data["upload"]:
            raise InputError("Choose a ZIP or a folder first.")
        if upload := find_upload(self.access.challenge, self.access.user, self.cleaned_data["upload"]):
            return upload
        raise gone()


class ImportForm(PackageForm):
    """An organizer's import. Only a site administrator may name a path on the server."""

    path = forms.CharField(
        label=_("Path on the server"),
        required=False,
        max_length=1000,
        help_text=_("A ZIP or a folder that is on the server already, instead of an upload. It is only read."),
    )
    options = forms.CharField(
        label=_("Options for the reader"),
        required=False,
        max_length=2000,
        widget=forms.Textarea(attrs={"rows": 2, "class": "code"}),
        help_text=_("One KEY=VALUE on each line, as the protocol's documentation describes them."),
    )

    def clean_path(self) -> Path | None:
        if not self.cleaned_data["path"]:
            return None
        if not self.access.user.is_superuser:
            raise forms.ValidationError(_("Only a site administrator can import from a path on the server."))
        path = Path(self.cleaned_data["path"])
        if not path.is_absolute() or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a long name)
            raise forms.ValidationError(_("The server has no such file or folder. Give its full path."))
        return path

    def clean_options(self) -> dict[str, str]:
        pairs = [line.partition("=") for line in self.cleaned_data["options"].splitlines() if line.strip()]
        if not all(equals for _key, equals, _value in pairs):
            raise forms.ValidationError(_("Write each line as KEY=VALUE."))
        return {key.strip(): value.strip() for key, _equals, value in pairs}

    def origin(self) -> Upload | Path:
        path: Path | None = self.cleaned_data["path"]
        if path and (self.cleaned_data["upload"] or self.cleaned_data["package"]):
            raise InputError("Give either an upload or a path on the server, not both.")
        return path or self.received_upload()


class BeginningForm(forms.Form):
    name = forms.CharField(max_length=1000)
    size = forms.IntegerField()
    fingerprint = forms.CharField(max_length=128, required=False)


class PieceForm(forms.Form):
    offset = forms.IntegerField(min_value=0)
    length = forms.IntegerField(min_value=1)
