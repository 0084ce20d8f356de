"""/skills"""

from functools import partial

from infer.app.chat import Chat
from infer.app.skills import verbs
from infer.core.errors import UsageError
from infer.host.terminal.tables import table
from infer.kits.skills import VERBS, names_in
from infer.kits.skills.catalog import Catalog
from infer.kits.skills.loading import loaded, loaded_chars

USAGE = (
    "Usage: /skills [list | info NAME | validate | load NAMES | unload NAMES | unload --all | "
    "install SOURCE [--user] [--overwrite] | uninstall NAME | NAMES PROMPT]"
)


def skills(chat: Chat, text: str) -> str:
    ctx = chat.ctx
    flags = {word[2:] for word in text.split() if word.startswith("--")}
    if flags - {"all", "user", "userspace", "overwrite"}:
        raise UsageError(USAGE)
    catalog = _rescanned(chat)
    match [word for word in text.split() if not word.startswith("--")]:
        case [] | ["list"]:
            names, limit = loaded(ctx), ctx.settings["knowledge_base.skills.max_loaded_chars"]
            total = f"\nLoaded: {len(names)}, with {loaded_chars(ctx):,}{f' of {limit:,}' * bool(limit)} characters."
            return verbs.overview(catalog, names) + total * bool(names)
        case ["info", name]:
            return verbs.info(catalog.find(name))
        case ["validate"]:
            return table(verbs.findings(catalog)) if catalog.found else verbs.NONE
        case ["load", *words] if words:
            return verbs.load(chat.agent, names_in(" ".join(words)))
        case ["unload", *words] if bool(words) != ("all" in flags):
            return verbs.unload(chat.agent, names_in(" ".join(words)))
        case ["install" | "uninstall" as verb, word]:
            act = partial(verbs.install, cancel=ctx.cancel) if verb == "install" else verbs.uninstall
            done = act(ctx.settings, word, flags)
            _rescanned(chat)
            return done
        case [word] if word not in VERBS:
            return verbs.load(chat.agent, names_in(word))
    raise UsageError(USAGE)


def _rescanned(chat: Chat) -> Catalog:
    """The tool's list and the `/name` commands follow what is on disk now."""
    catalog = chat.ctx.use(Catalog.of)
    catalog.scan()
    chat.refresh()
    return catalog
