#!/usr/bin/env bash
# Prints the urgent lines of a file of support requests, each with its reason: triage.sh requests.txt
set -euo pipefail

infer batch "$1" "Does this request need an answer today?" -j '{"urgent": true, "reason": "string"}' |
    jq -r 'select(.output.urgent) | "\(.input) (\(.output.reason))"'
