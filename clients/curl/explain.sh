#!/bin/sh
# How much each written token and word owes to each of the source.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/explain" \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr", "method": "occlusion", "decimals": 3}'
