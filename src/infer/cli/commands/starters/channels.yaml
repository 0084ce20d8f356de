# Talk to infer from your phone: fill this in, then run `infer daemon`.
# Keep the token in the environment, since this file may be committed.
#
# enabled: true
# require_approval: true
# telegram:
#   enabled: true
#   bot_token: "${INFER_CHANNELS_TELEGRAM_BOT_TOKEN}"
#   allowed_users: ["123456789"]
