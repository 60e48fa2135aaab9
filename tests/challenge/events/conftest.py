import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.test import Client
from django.urls import reverse

from challenge.domain.events.joining import create_event, join_event
from challenge.domain.events.settings import edit_event
from humdial.mail_settings import mail_settings


@pytest.fixture
def organizer(challenge, member):
    return member(challenge)


@pytest.fixture
def event(challenge, other_challenge, organizer):
    """Two tracks, Emotion and Duplex, open for registration."""
    event = create_event("HumDial 2027", challenge, "Emotion")
    join_event(event, other_challenge, "Duplex")
    return edit_event(event, rules="Be fair.", is_public=True, registration_open=True)


@pytest.fixture
def entered():
    def enter(path, client=None):
        client = client or Client()
        client.get(path)
        return client

    return enter


@pytest.fixture
def opens():
    return lambda client, page, challenge: client.get(reverse(page, args=[challenge.slug])).status_code == 200


class MailServer:
    """A real SMTP server. It is down until `start`, and answers the addresses in `answers` with that line."""

    def __init__(self):
        self.holder = socket.socket()  # It refuses connections, and keeps other processes off the port meanwhile.
        self.holder.bind(("127.0.0.1", 0))
        self.port = self.holder.getsockname()[1]
        self.received, self.answers, self.controller = [], {}, None

    def start(self):
        self.controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost", ready_timeout=60)
        self.holder.close()
        self.controller.start()

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.answers.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


@pytest.fixture
def mail_server(settings, monkeypatch):
    server = MailServer()
    monkeypatch.setenv("EMAIL_URL", f"smtp://127.0.0.1:{server.port}")
    settings.HUMDIAL_SENDS_MAIL, settings.HUMDIAL_URL = True, "http://eval.example.org"
    for name, value in mail_settings(settings.HUMDIAL_URL).items():
        setattr(settings, name, value)
    monkeypatch.setattr("django.core.mail.utils.DNS_NAME._fqdn", "localhost", raising=False)
    yield server
    server.holder.close()
    if server.controller:
        server.controller.stop()
