"""The news. Its categories are in news.yaml, which has a reader of its own: no key here may begin with `news.`."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("digests.news_config", str, "", "A file of news categories to read in place of ~/.infer/news.yaml."),
    Setting("digests.headlines", int, 25, "The most headlines that are taken from one news source."),
]
