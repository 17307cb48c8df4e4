#!/bin/sh
# The alignment as a heat map. Redirect it to an .svg file.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/translate" \
    -H 'Accept: image/svg+xml' \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr"}'
