"""Usage: infer news [CATEGORY | SUBJECT]

A digest of the sources in ~/.infer/news.yaml, with what several of them report compared.

  infer news                  all categories
  infer news europe           one category, with a choice of its topics
  infer news czech elections  a search of every source, in its own language
  infer news --chat           a chat about the news
"""

from infer.app.profiles import CHAT
from infer.cli.arguments import Arguments, Flag
from infer.cli.commands import chat, repl
from infer.cli.digest import print_digest
from infer.host.settings.layers import Settings
from infer.kits.news import digest

FLAGS = [Flag("--chat", "Talk about the news")]
NEWS_CHAT = CHAT._replace(prompt="news-chat", resident=("news", "web", "ask"))


def run(arguments: Arguments, settings: Settings) -> int:
    if "chat" not in arguments.flags:
        query = " ".join(arguments.words)
        return print_digest(arguments, settings, lambda ctx: digest(ctx, query, may_ask=not settings["quiet"]))
    if not chat.has_screen(settings):
        return repl.run(arguments, settings, NEWS_CHAT)
    from infer.fronts.chat.app import ChatApp

    return chat.on_screen(arguments, settings, NEWS_CHAT, ChatApp)
