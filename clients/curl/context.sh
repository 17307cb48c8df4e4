#!/bin/sh
# Each step's context vector, for one head.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/context" \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr", "layers": [0], "heads": [0], "decimals": 3}'
