"""The region, address and credentials that the AWS configuration gives."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

from infer.core.errors import ModelError
from infer.host.http import HttpRequest
from infer.models.endpoint import Endpoint

FILES = {
    "config_file": ("AWS_CONFIG_FILE", "config"),
    "credentials_file": ("AWS_SHARED_CREDENTIALS_FILE", "credentials"),
}


class Account:
    """Each fact is looked up when first needed, so a token and a URL need no AWS configuration at all."""

    def __init__(self, profile: str, region: str, variables: frozenset[tuple[str, str]]) -> None:
        self._profile, self._named_region, self._env = profile, region, dict(variables)

    def url_of(self, service: str) -> str:
        fips = "-fips" if self._is_on("use_fips_endpoint") else ""
        return f"https://{service}{fips}.{self._region}.amazonaws.com"

    @cached_property
    def configured_url(self) -> str:
        """From AWS_ENDPOINT_URL, its twin for this service, or the profile."""
        from botocore.configprovider import ConfiguredEndpointProvider

        if self._is_on("ignore_configured_endpoint_urls"):
            return ""
        with _explained():
            files, profile = self._session.full_config, self._session.get_scoped_config()
            return ConfiguredEndpointProvider(files, profile, "bedrock-runtime", self._env).provide() or ""

    def authorize(self, request: HttpRequest, token: str) -> HttpRequest:
        if token:
            return request._replace(headers={"Authorization": f"Bearer {token}", **request.headers})
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest

        signed = AWSRequest("GET" if request.body is None else "POST", request.url, request.headers, request.body)
        with _explained():
            region = self._region
            SigV4Auth(self._credentials.get_frozen_credentials(), "bedrock", region).add_auth(signed)
        return request._replace(headers=dict(signed.headers))

    @cached_property
    def _region(self) -> str:
        region = self._named_region or self._env.get("AWS_REGION") or self._setting("AWS_DEFAULT_REGION", "region")
        if not region:
            raise ModelError("Bedrock needs a region. Set AWS_REGION, or `region` in the model's entry.")
        if not region.replace("-", "").isalnum():
            raise ModelError(f"{region!r} is not an AWS region such as us-east-1.")
        return region

    @cached_property
    def _credentials(self) -> Any:
        """Temporary ones renew themselves. As in the AWS CLI, a profile that is asked for outranks the variables."""
        from botocore.credentials import EnvProvider

        self._session.set_config_variable("region", self._region)
        credentials = (not self._profile and EnvProvider(self._env).load()) or self._session.get_credentials()
        if not credentials:
            raise ModelError(
                "No AWS credentials were found.\n"
                "Run `aws configure`, set `aws_profile` in the model's entry, or set AWS_BEARER_TOKEN_BEDROCK."
            )
        return credentials

    @cached_property
    def _session(self) -> Any:
        from botocore.session import Session

        session = Session(profile=self._profile or self._env.get("AWS_PROFILE"))
        for key, (variable, name) in FILES.items():
            session.set_config_variable(key, self._env.get(variable, f"{self._env.get('HOME', '~')}/.aws/{name}"))
        return session

    def _is_on(self, key: str) -> bool:
        return self._setting(f"AWS_{key.upper()}", key).lower() == "true"

    def _setting(self, variable: str, key: str) -> str:
        with _explained():
            return str(self._env.get(variable) or self._session.get_scoped_config().get(key, ""))


# Finding credentials can run a program or ask a server, which is too slow for every step.
_remembered = lru_cache(Account)


def account_for(endpoint: Endpoint) -> Account:
    variables = frozenset(pair for pair in endpoint.env.items() if pair[1] and pair[0].startswith(("AWS_", "HOME")))
    return _remembered(endpoint.options.get("aws_profile", ""), endpoint.options.get("region", ""), variables)


@contextmanager
def _explained() -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    # A credential_process that is missing or prints no JSON, and credentials that have expired, raise the last three.
    except (BotoCoreError, ClientError, OSError, ValueError, RuntimeError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise ModelError(
            f"AWS: {reason}.\nCheck the profile and its sign-in: `aws sts get-caller-identity`."
        ) from error
