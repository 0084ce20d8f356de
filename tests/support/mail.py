"""Fixtures for mail."""

import pytest

from support.dovecot import running_dovecot
from support.relay import Relay


@pytest.fixture(scope="session")
def dovecot():
    with running_dovecot() as server:
        yield server


@pytest.fixture
def inbox(dovecot, infer):
    account = dovecot.account()
    infer.env |= dovecot.env
    sign_in(infer, account.details)
    return account


@pytest.fixture
def relay(dovecot, inbox, infer, tmp_path):
    infer.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    with Relay(dovecot.starttls_port, authority=tmp_path / "ca.pem") as server:
        sign_in(infer, inbox.details | {"server": f"127.0.0.1:{server.port}"})
        yield server


def sign_in(infer, imap, **details):
    infer.configure({"alice": {"timezone": "Europe/Prague", "imap": imap, **details}}, "users.yaml")


def answers(infer, model, *steps, **options):
    model.play(*steps)
    infer("check my mail", **options)
    return model.results
