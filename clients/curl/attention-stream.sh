#!/bin/sh
# Steps as server-sent events, each as soon as it is settled.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/attention" \
    --no-buffer \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr", "include": [], "stream": true}'
