# Settings for infer. `infer config get` lists every key, and `infer config set KEY VALUE` changes one.
# After you edit a project's file by hand, run `infer trust`.
#
# agent:
#   model: fast
#   max_turns: 50
# models:
#   fast: {provider: anthropic, model: claude-haiku-4-5, api_key: "${ANTHROPIC_API_KEY}"}
# sandbox:
#   network: false
#   allow: ["gh *"]
# hooks:
#   enabled: true
#   hooks:
#     - {name: format, hook: post_session, command: gofmt -w .}
