"""The command line that runs an OCI image for as long as its process lives."""

from collections.abc import Iterable, Sequence

DOCKER_VARIABLES = ("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "XDG_RUNTIME_DIR")  # how it finds its daemon


def docker_run(
    image: str,
    *,
    variables: Iterable[str] = (),
    ports: Iterable[str] = (),
    volumes: Iterable[str] = (),
    entrypoint: Sequence[str] = (),
    arguments: Sequence[str] = (),
) -> list[str]:
    """`variables` are names: their values go in the environment of `docker`, where `ps` does not show them."""
    options = [
        *(("--env", name) for name in variables),
        *(("--publish", _on_loopback(port)) for port in ports),
        *(("--volume", volume) for volume in volumes),
        *(("--entrypoint", program) for program in entrypoint[:1]),
    ]
    words = (word for option in options for word in option)
    return ["docker", "run", "--rm", "--interactive", "--init", *words, image, *entrypoint[1:], *arguments]


def _on_loopback(port: str) -> str:
    """Docker would open a port that names no address to the whole network."""
    if port.count(":") > 1:
        return port
    return f"127.0.0.1:{port}" if ":" in port else f"127.0.0.1:{port}:{port}"
