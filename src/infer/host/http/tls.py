"""TLS for connections that do not go through libcurl."""

import ssl

from infer.core.context import Settings
from infer.core.errors import ToolError


def tls_context(settings: Settings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.env.get("SSL_CERT_FILE") or None)
    except OSError as error:
        raise ToolError("SSL_CERT_FILE does not name a file of certificates in PEM form.") from error


def distrust(server: str, error: ssl.SSLCertVerificationError) -> str:
    remedy = "If you trust its issuer, name that certificate in SSL_CERT_FILE."
    return f"The certificate of {server} is not trusted: {error.verify_message.rstrip('.')}. {remedy}"
