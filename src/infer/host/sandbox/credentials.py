"""Where people keep keys: in files, and in the environment."""

import os
from collections.abc import Mapping

IN_HOME = (
    ".infer .ssh .aws .azure .gnupg .kube .netrc .pgpass .pypirc .env .git-credentials .password-store .vault-token "
    ".docker/config.json .cargo/credentials .cargo/credentials.toml .gem/credentials "
    ".cache/huggingface/token .cache/huggingface/stored_tokens .local/share/keyrings .mozilla .claude .claude.json "
    ".terraform.d/credentials.tfrc.json .codex .gemini .bash_history .zsh_history Library/Keychains Library/Cookies"
)
IN_CONFIG = "infer gh glab-cli gcloud git/credentials op rclone sops tmuxai github-copilot google-chrome chromium"
SECRET_PARTS = ("SECRET", "PASSW", "PASSPHRASE", "CREDENTIAL", "APIKEY", "COOKIE", "WEBHOOK")
SECRET_ENDINGS = ("KEY", "KEYS", "TOKEN", "TOKENS")
SECRET_WORDS = {"PASS", "PAT", "AUTH", "AUTHORIZATION", "DSN", "JWT", "BEARER"}
SECRET_PREFIXES = ("sk-", "sk_live_", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA", "-----BEGIN")


def credential_stores(home: str, env: Mapping[str, str]) -> list[str]:
    configs = {f"{home}/.config", os.path.abspath(env.get("XDG_CONFIG_HOME") or f"{home}/.config")}
    stores = [f"{home}/{name}" for name in IN_HOME.split()]
    stores += [f"{config}/{name}" for config in configs for name in IN_CONFIG.split()]
    return [*stores, f"{home}/.npmrc"] if _holds_login(f"{home}/.npmrc") else stores


def is_secret(name: str, value: str) -> bool:
    name = name.upper()
    if name.startswith("GIT_CONFIG_KEY_"):  # the name of a setting; git stops if one is missing
        return False
    words = name.split("_")
    has_password = ":" in value.partition("://")[2].partition("/")[0].rpartition("@")[0]
    return (
        any(part in name for part in SECRET_PARTS)
        or any(word in SECRET_WORDS or word.endswith(SECRET_ENDINGS) for word in words)
        or value.startswith(SECRET_PREFIXES)
        or has_password
    )


def _holds_login(npmrc: str) -> bool:
    """Without a login the file stays readable, since it names the registry."""
    try:
        with open(npmrc, "rb") as file:
            text = file.read()
    except OSError:
        return False
    return b"_auth" in text or b"_password" in text
