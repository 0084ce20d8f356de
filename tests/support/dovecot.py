"""A real Dovecot on loopback. Any username is an account, and mail is delivered by writing its file."""

import grp
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from email.utils import formatdate
from itertools import count
from pathlib import Path

import trustme
from imap_tools.imap_utf7 import utf7_encode

from support.command import need, wait_until, write
from support.servers import free_port

PASSWORD = "correct-horse"
SENT = "Odeslaná pošta"
CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
auth_failure_delay = 0
auth_verbose = yes
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:{root}/mail/%u
mail_fsync = never
namespace inbox {{
  inbox = yes
  mailbox "{sent}" {{
    special_use = \\Sent
    auto = create
  }}
}}
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


def letter(sender="Ann <ann@example.com>", subject="Hello", body="How are you?", to="me@example.com", date=None):
    return f"From: {sender}\nTo: {to}\nDate: {date or formatdate()}\nSubject: {subject}\n\n{body}\n"


class Account:
    def __init__(self, server, name):
        self.server, self.folder, self._serial = server, server.root / "mail" / name, count(1)
        self.details = {"server": f"127.0.0.1:{server.port}", "username": name, "password": PASSWORD}

    def deliver(self, message, mailbox="", *, seen=False, hours_ago=0):
        """UIDs count up from 1 in each mailbox."""
        folder = self.folder / f".{utf7_encode(mailbox).decode()}" if mailbox else self.folder
        if not folder.is_dir():
            for each in (self.folder, folder):
                for path in (each, each / "cur", each / "new", each / "tmp"):
                    path.mkdir(exist_ok=True)
                    os.chown(path, self.server.owner.pw_uid, -1)
        file = write(folder / "cur" / f"{10**9 + next(self._serial)}.M1.test:2,{'S' * seen}", message)
        os.utime(file, (time.time() - hours_ago * 3600,) * 2)

    @property
    def seen(self):
        return len(list(self.folder.glob("**/cur/*:2,*S*")))


class Dovecot:
    def __init__(self, root):
        self.root, self._serial = root, count(1)
        self.owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        self.port, self.starttls_port = free_port(), free_port()
        self.authority = trustme.CA()
        self.certificate = self.authority.issue_cert("127.0.0.1")
        self.env = {"SSL_CERT_FILE": str(write(root / "ca.pem", self.authority.cert_pem.bytes()))}
        write(root / "server.pem", self.certificate.private_key_and_cert_chain_pem.bytes())
        root.chmod(0o755)
        (root / "mail").mkdir()
        os.chown(root / "mail", self.owner.pw_uid, -1)
        names = {"user": self.owner.pw_name, "group": grp.getgrgid(self.owner.pw_gid).gr_name}
        self.config = write(root / "dovecot.conf", CONFIG.format(**vars(self), **names, sent=SENT, password=PASSWORD))

    def account(self):
        return Account(self, f"user{next(self._serial)}")

    def logins(self, account):
        return (self.root / "log").read_text().count(f"Login: user=<{account.details['username']}>")

    def listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def running_dovecot():
    need(program := shutil.which("dovecot") or shutil.which("/usr/sbin/dovecot"), "needs dovecot-imapd")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        server = Dovecot(Path(root))
        with subprocess.Popen([program, "-F", "-c", server.config]) as process:
            try:
                wait_until(server.listens)
                yield server
            finally:
                process.terminate()
