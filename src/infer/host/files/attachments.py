"""Files and piped input that go into a prompt."""

from pathlib import Path

from infer.core.errors import InferError

MAX_TEXT = 8 << 20  # about two million tokens
MAX_IMAGE = 20 << 20
SIGNATURES = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpeg", b"GIF87a": "gif", b"GIF89a": "gif"}
AUDIO_SIGNATURES = (b"OggS\0", b"fLaC\0", b"ID3\2", b"ID3\3", b"ID3\4", b"#!AMR", b"caff\0", b"\x1aE\xdf\xa3")


def as_text(data: bytes, origin: str) -> str:
    if len(data) > MAX_TEXT:
        raise InferError(f"{origin} is too large: the limit is {MAX_TEXT >> 20} MiB. Cut it down with tail or grep.")
    if b"\0" in data:
        raise InferError(
            f"{origin} is binary or UTF-16, not UTF-8 text. Attach an image with -i; convert text with iconv."
        )
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").strip()


def read_text(path: Path) -> str:
    return as_text(read_start(path, MAX_TEXT), str(path))


def read_project_text(project: Path, name: str) -> str:
    """A project's file, or "". A cloned repository must not be able to link to files of the user's."""
    path = project / name
    return read_text(path) if path.is_file() and path.resolve().is_relative_to(project.resolve()) else ""


def image_type(data: bytes) -> str | None:
    """By content, since a file's name may lie."""
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "webp"
    return next((kind for signature, kind in SIGNATURES.items() if data.startswith(signature)), None)


def is_audio(data: bytes) -> bool:
    """By the first 12 bytes."""
    return (
        data.startswith(AUDIO_SIGNATURES)
        or data[:4] + data[8:12] in (b"RIFFWAVE", b"FORMAIFF", b"FORMAIFC")
        or data.startswith((b"ftypM4A", b"ftypM4B", b"ftypmp4", b"ftypiso", b"ftyp3gp"), 4)
        or b"\xff\xe2" <= data[:2] <= b"\xff\xfd"  # a frame of MP3 or AAC; FF FE begins UTF-16
    )


def is_recording(path: Path) -> bool:
    return path.is_file() and is_audio(read_start(path, 12))  # a pipe cannot be read twice


def read_image(path: Path) -> str:
    """The image as a data URL."""
    data = read_start(path, MAX_IMAGE)
    if not (kind := image_type(data)):
        raise InferError(f"{path} is not a PNG, JPEG, GIF or WebP image.")
    if len(data) > MAX_IMAGE:
        raise InferError(f"{path} is too large: the limit for an image is {MAX_IMAGE >> 20} MiB.")
    return data_url(f"image/{kind}", data)


def data_url(media_type: str, data: bytes) -> str:
    from base64 import b64encode

    return f"data:{media_type};base64,{b64encode(data).decode()}"


def read_start(path: Path, limit: int) -> bytes:
    """One byte more than `limit`, if there is one, which shows that the file is larger."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InferError(f"Cannot read {path}: {error.strerror}.") from None
