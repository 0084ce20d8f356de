"""Wire formats. Each module has `encode(endpoint, request) -> HttpRequest` and `decode(chunks, draft)`."""
