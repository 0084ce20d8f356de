"""The files in which people keep keys."""

import os
from collections.abc import Mapping

IN_HOME = (
    ".infer .ssh .aws .azure .gnupg .kube .netrc .pgpass .pypirc .env .git-credentials .password-store .vault-token "
    ".docker/config.json .cargo/credentials .cargo/credentials.toml .gem/credentials "
    ".cache/huggingface/token .cache/huggingface/stored_tokens .local/share/keyrings .mozilla .claude .claude.json "
    ".terraform.d/credentials.tfrc.json .codex .gemini .bash_history .zsh_history Library/Keychains Library/Cookies"
)
IN_CONFIG = "infer gh glab-cli gcloud git/credentials op rclone sops tgbot tmuxai github-copilot google-chrome chromium"


def credential_stores(home: str, env: Mapping[str, str]) -> list[str]:
    configs = {f"{home}/.config", os.path.abspath(env.get("XDG_CONFIG_HOME") or f"{home}/.config")}
    stores = [f"{home}/{name}" for name in IN_HOME.split()]
    stores += [f"{config}/{name}" for config in configs for name in IN_CONFIG.split()]
    return [*stores, f"{home}/.npmrc"] if _holds_login(f"{home}/.npmrc") else stores


def _holds_login(npmrc: str) -> bool:
    """Without a login the file stays readable, since it names the registry."""
    try:
        with open(npmrc, "rb") as file:
            text = file.read()
    except OSError:
        return False
    return b"_auth" in text or b"_password" in text
