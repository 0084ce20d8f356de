"""Telling a secret from an ordinary setting. Every start does this for the whole environment, so no regexes."""

from itertools import pairwise

SECRET_WORDS = {"AUTHORIZATION", "CREDS", "KEY", "KEYS", "PASS", "PAT", "PW"}
SECRET_ENDINGS = (
    "APIKEY",
    "CREDENTIAL",
    "CREDENTIALS",
    "PASSPHRASE",
    "PASSWD",
    "PASSWORD",
    "SECRET",
    "SECRETS",
    "TOKEN",
)
SECRET_LAST_WORDS = {
    "ACCESSKEY",
    "AUTH",
    "BEARER",
    "COOKIE",
    "DSN",
    "JWT",
    "PRIVATEKEY",
    "SALT",
    "SECRETKEY",
    "WEBHOOK",
}
ABOUT_A_SECRET = {"ALGORITHM", "DIR", "DOMAIN", "ENABLED", "ENDPOINT", "EXPIRY", "FILE", "HEADER", "HOST", "LENGTH"}
ABOUT_A_SECRET |= {"METHOD", "MODE", "NAME", "PATH", "PREFIX", "PROVIDER", "TTL", "TYPE", "URI", "URL", "USER"}
TOKEN_STARTS = ("sk-", "sk_live_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA", "AIza")
NO_SECRETS = {"true", "false", "none", "null", "yes", "off", "empty", "dummy", "ollama", "lm-studio", "not-needed"}
COMMON_PASSWORDS = {"changeme", "development", "example", "localhost", "password", "postgres", "secret", "testing"}


def looks_secret(name: str, value: str) -> bool:
    """Whether a variable holds a key: by its name, by the way its value begins, or by a password in a URL."""
    return is_key(name, value) or bool(url_secrets(value))


def is_key(name: str, value: str) -> bool:
    """Whether the whole value is the secret."""
    return _is_secret_name(name) or (len(value) >= 20 and value.startswith(TOKEN_STARTS)) or "PRIVATE KEY--" in value


def url_secrets(value: str) -> list[str]:
    """The password, or lone token, before the host, and the keys in the query."""
    if "://" not in value:
        return []
    address, _, query = value.partition("://")[2].partition("?")
    login = address.rpartition("@")[0]
    user, colon, password = login.partition(":")
    found = [] if "/" in user or (password.partition("/")[0].isdigit() and "/" in password) else [password]
    if not colon and looks_random(user):
        found.append(user)
    fields = (field.partition("=") for field in query.split("&"))
    return [secret for secret in (*found, *(text for name, _, text in fields if _is_secret_name(name))) if secret]


def looks_random(text: str) -> bool:
    """Long, and changing between digits, capitals and small letters more often than names and paths do."""
    if len(text) < 20 or not all(letter.isalnum() or letter in "+/=_-" for letter in text):
        return False
    pairs = [(a, b) for a, b in pairwise(text) if a.isalnum() and b.isalnum()]
    changes = sum(a.isdigit() != b.isdigit() or (a.islower() and b.isupper()) for a, b in pairs)
    return changes >= len(text) / 5


def is_placeholder(value: str) -> bool:
    return len(value) < 3 or value.lower() in NO_SECRETS or (value.startswith("${") and value.endswith("}"))


def is_ordinary_text(value: str) -> bool:
    """Whether a password is so weak that it also occurs as a word or a number."""
    return len(value) < 6 or value.lower() in COMMON_PASSWORDS or (value.isdigit() and len(value) < 8)


def _is_secret_name(name: str) -> bool:
    if not name.isupper():  # apiKey
        name = "".join(f"_{b}" if a.islower() and b.isupper() else b for a, b in pairwise(f"_{name}"))
    words = name.upper().replace("-", "_").replace(".", "_").split("_")
    if words[-1] in ABOUT_A_SECRET or name.startswith("GIT_CONFIG_KEY_"):
        return words[-2:] == ["WEBHOOK", "URL"]
    if words[-1] in SECRET_LAST_WORDS or name.endswith("_PWD"):
        return True
    return any(word in SECRET_WORDS or word.endswith(SECRET_ENDINGS) for word in words)
