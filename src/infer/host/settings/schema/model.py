"""Which model is asked, and how."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting(
        "agent.model",
        str,
        "",
        "A name under `models`, a `provider/model` id, a model of `url`, or `local`.",
        harmless=True,
        aliases=("model", "default_model"),
    ),
    Setting(
        "agent.fallback_models",
        list,
        [],
        "Tried in turn while the model's provider is down.",
        aliases=("fallback_models", "fallback"),
    ),
    Setting(
        "agent.thinking",
        ("", "off", "on", "low", "medium", "high"),
        "",
        "Whether and how hard the model reasons. Default: its own choice.",
        aliases=("thinking",),
    ),
    Setting("agent.show_thinking", bool, False, "Show the model's reasoning, dimmed, on stderr.", harmless=True),
    Setting("agent.max_tokens", int, None, "The longest reply, for models whose entry names none."),
    Setting("client.request_debug", bool, False, "Print each request on stderr, without keys or base64."),
    Setting("url", str, "", "A Chat Completions endpoint. The model's name goes to it verbatim."),
    Setting("api_key", str, "", "The key for `url`.", secret=True),
    Setting("gateway.url", str, "", "A Chat Completions endpoint, used unless `gateway.run` is true."),
    Setting("gateway.api_key", str, "", "The key for `gateway.url`.", secret=True),
    Setting("gateway.run", bool, False, "Go straight to the provider, whatever `gateway.url` says."),
    Setting(
        "client.idle_timeout",
        float,
        200,
        "Seconds of silence after which a request is sent again. Servers on this machine get ten times as long.",
        aliases=("gateway.timeout", "client.timeout"),
    ),
    Setting("client.retry.enabled", bool, True, "Whether a request that failed is tried again."),
    Setting("client.retry.max_attempts", int, 5, "How often a request is tried."),
    Setting(
        "client.retry.initial_backoff_sec", float, 0.5, "The first wait, doubled each time, if the server names none."
    ),
    Setting(
        "client.retry.max_backoff_sec", float, 120, "The longest wait. If the server asks for more, the run fails."
    ),
    Setting("models.*.provider", str, "", "The vendor, which decides the wire format."),
    Setting("models.*.model", str, "", "The vendor's name for the model."),
    Setting("models.*.api_key", str, "", "Default: the vendor's usual variable.", secret=True),
    Setting("models.*.base_url", str, "", "As in the vendor's own SDK."),
    Setting("models.*.temperature", float, None, "Sampling temperature."),
    Setting("models.*.max_tokens", int, None, "The longest reply."),
    Setting(
        "models.*.context_size",
        int,
        None,
        "Tokens that fit. Default: what is known of the model.",
        aliases=("models.*.context", "models.*.context_window", "models.*.max_context_size"),
    ),
    Setting("models.*.api_base", str, "", "Azure: the resource's endpoint."),
    Setting("models.*.api_version", str, "", "Azure: the API version. Without one, the v1 API is used."),
    Setting("models.*.deployment_name", str, "", "Azure: the deployment. Default: `model`."),
    Setting("models.*.region", str, "", "Bedrock: the region. Default: that of the AWS configuration."),
    Setting("models.*.aws_profile", str, "", "Bedrock: the profile."),
    Setting("models.*.headers", dict, {}, "Further request headers.", secret=True),
    Setting("models.*.extra_body", dict, {}, "Further request fields."),
]
