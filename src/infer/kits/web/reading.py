"""Pages and search results as the model sees them."""

import io
from collections.abc import Sequence

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.tools import Result
from infer.host.files.attachments import image_type
from infer.host.secrets import Secrets
from infer.host.web.markdown import readable
from infer.host.web.search import Hit
from infer.host.web.wayback import fetch_or_archived
from infer.kits.files.reading import image_result, pdf_pages

MAX_SNIPPET = 500


def read(ctx: Context, url: str, offset: int, limit: int) -> Result:
    if offset < 0:
        raise ToolError("offset cannot be negative.")
    page, archived = fetch_or_archived(ctx.settings, url, ctx.cancel)
    heading = ctx.prompts("web-page", url=page.url, archived=archived).strip()
    if kind := image_type(page.body):
        return image_result(page.url, kind, page.body)._replace(text=heading)
    is_pdf = page.body.startswith(b"%PDF-")
    text = "\n\n".join(pdf_pages(ctx, page.url, io.BytesIO(page.body), 1)) if is_pdf else readable(page)
    text = ctx.use(Secrets).mask(text)  # before the cut, which could halve a secret
    return Result(f"{heading}\n\n{_part(text, offset, max(limit, 1))}")


def listed(ctx: Context, hits: Sequence[Hit]) -> str:
    entries = [f"{n}. {hit.title}\n{hit.url}\n{hit.snippet[:MAX_SNIPPET]}".strip() for n, hit in enumerate(hits, 1)]
    while len(entries) > 1 and len("\n\n".join(entries)) > ctx.settings["tools.web_search.max_result_chars"]:
        entries.pop()
    return "\n\n".join([ctx.prompts("web-results"), *entries]) if entries else "The search found nothing."


def _part(text: str, offset: int, limit: int) -> str:
    if offset and offset >= len(text):
        raise ToolError(f"The page has only {len(text)} characters. Give a smaller offset.")
    end = offset + limit
    if end >= len(text):
        return text[offset:] or "[The page has no text. It may need JavaScript.]"
    end = text.rfind("\n", offset + limit // 2, end) + 1 or end
    return f"{text[offset:end]}\n[{len(text) - end} more characters follow. To go on, fetch with offset {end}.]"
