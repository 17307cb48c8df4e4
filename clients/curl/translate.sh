#!/bin/sh
# A translation, with its alignment matrices and word links.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/translate" \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr", "decimals": 3}'
