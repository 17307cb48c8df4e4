#!/bin/sh
# Each step's attention weights and entropy, in the last layer.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/attention" \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr", "layers": [-1], "decimals": 3}'
