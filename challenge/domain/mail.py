"""Mail. Each message is a job, so no page waits for the mail server and an outage loses nothing."""

import smtplib
from dataclasses import dataclass
from email.utils import make_msgid
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Q
from django.utils import translation
from django.utils.timezone import localtime

from challenge.accounts.links import DEFAULT_DAYS, full_url, issue_link, page_language
from challenge.common.problems import InputError, Message
from challenge.jobs.queue import JobSpec, Retry, enqueue, release_connection
from challenge.models import Challenge, Job, Membership, SignInLink, User
from challenge.storage.encryption import decrypt, encrypt

KIND = "mail"
RETRY_SECONDS = 60
SIGN_IN_FIRST = 530  # Some servers say so only when they are given a recipient.
Words = Message | str


@dataclass(frozen=True)
class Outbox:
    waiting: int
    trouble: Job | None  # a waiting message whose last try failed
    refused: list[Job]


def queue_mail(challenge: Challenge, address: str, language: str, subject: Words, *paragraphs: Words) -> None:
    """Does nothing without a mail server or an address. Call it in the transaction that makes the news true."""
    if not settings.HUMDIAL_SENDS_MAIL or not address:
        return
    with translation.override(page_language(language) or settings.LANGUAGE_CODE):
        heading, *texts = (
            each.render(translation.gettext) if isinstance(each, Message) else each for each in (subject, *paragraphs)
        )
    # The id stays over tries, so that a mail program shows a message once even if it was sent twice.
    key = make_msgid(domain=urlsplit(full_url("")).hostname)
    payload = {
        "to": address,
        "subject": " ".join(f"[{challenge.event or challenge}] {heading}".split()),
        "body": encrypt("\n" + "\n\n".join(filter(None, texts))),  # It may hold a sign-in link.
    }
    enqueue(JobSpec(KIND, key, payload, pool=KIND, pool_limit=1), challenge)


@transaction.atomic
def send_link(membership: Membership, *, by: User | None, days: int = DEFAULT_DAYS, language: str = "") -> str:
    """Makes a member's link as `issue_link` does, and mails it to them if it can."""
    path = issue_link(membership, by=by, days=days, language=language)
    mail_link(membership.challenge, membership.links.latest("pk"), path)
    return path


def mail_link(challenge: Challenge, link: SignInLink, path: str) -> None:
    text = Message(
        "%(name)s, this is your personal link to %(place)s. It works until %(date)s. Whoever has it can sign in as "
        "you, so keep it to yourself.",
        name=str(link.user),
        place=str(challenge.event or challenge),
        date=f"{localtime(link.expires_at):%Y-%m-%d %H:%M %Z}",
    )
    queue_mail(challenge, link.user.email, link.language, Message("Your sign-in link"), text, full_url(path))


def send_mail(job: Job) -> None:
    """Only a refusal of this one message is final. Anything else is tried again for as long as it takes."""
    if "body" not in job.payload:
        return
    if not settings.HUMDIAL_SENDS_MAIL:
        raise Retry(Message("EMAIL_URL is not set for the worker."), RETRY_SECONDS, whole_pool=True, counts=False)
    to, subject, body = job.payload["to"], job.payload["subject"], decrypt(job.payload["body"]).strip()
    release_connection()
    try:
        EmailMessage(subject, body, to=[to], headers={"Message-ID": job.key}).send()
    except OSError as error:
        code = _code_for_this_message(error)
        if code >= 500:
            raise InputError("The mail server refused the message (%(code)s).", code=code) from None
        reason = Message("The mail server did not take the message (%(kind)s).", kind=code or type(error).__name__)
        raise Retry(reason, RETRY_SECONDS, whole_pool=not code, counts=False) from None
    forget_body(job)


def _code_for_this_message(error: OSError) -> int:
    """The server's answer to the recipient or the text. 0 where the trouble would meet any message."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code = next(iter(error.recipients.values()))[0]
        return 0 if code == SIGN_IN_FIRST else code
    return error.smtp_code if isinstance(error, smtplib.SMTPDataError) else 0


def forget_body(job: Job) -> None:
    Job.objects.filter(pk=job.pk).update(payload={key: job.payload[key] for key in ("to", "subject")})


def read_outbox(challenge: Challenge) -> Outbox:
    """The mail of the challenge, or of its whole event, that has not gone out."""
    ours = Q(challenge__event=challenge.event_id) if challenge.event_id else Q(challenge=challenge)
    jobs = Job.objects.filter(ours, kind=KIND)
    waiting = jobs.filter(state__in=Job.UNFINISHED)
    refused = jobs.filter(state=Job.State.FAILED).order_by("-id")[:50]
    return Outbox(waiting.count(), waiting.exclude(problems=[]).first(), list(refused))
