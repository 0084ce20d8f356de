#!/usr/bin/env bash
# Prints a commit message for what is staged: git commit -e -m "$(commit-message.sh)"
set -euo pipefail

if git diff --staged --quiet; then
    echo "Nothing is staged. Run git add first." >&2
    exit 1
fi
git diff --staged | infer --no-save --plan "Write a commit message for this diff: a short subject, then why."
