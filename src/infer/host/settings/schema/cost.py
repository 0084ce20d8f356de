"""What models cost, and how much may be spent."""

from infer.host.settings.schema.setting import Setting

CUSTOM = "pricing.custom_prices.*"

SETTINGS = [
    Setting("budget.max_cost", float, 25, "The most that one run may spend. 0 lifts the limit.", aliases=("max_cost",)),
    Setting("budget.daily_cap", float, 100, "The most that all runs together may spend in a day. 0 lifts the limit."),
    Setting("pricing.enabled", bool, True, "Work out what each request costs. Spending limits need this."),
    Setting("pricing.currency", str, "USD", "The label on amounts. Nothing is converted; built-in prices are in USD."),
    Setting(f"{CUSTOM}.input_price_per_mtoken", float, None, "The price of a million input tokens."),
    Setting(f"{CUSTOM}.output_price_per_mtoken", float, None, "The price of a million output tokens."),
    Setting(f"{CUSTOM}.cache_read_price_per_mtoken", float, None, "Read from the cache. Default: the input price."),
    Setting(f"{CUSTOM}.cache_write_price_per_mtoken", float, None, "Written to the cache. Default: the input price."),
    Setting(f"{CUSTOM}.requires_pro", bool, False, "The model comes with a subscription."),
]
