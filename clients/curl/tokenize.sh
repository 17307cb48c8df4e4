#!/bin/sh
# The tokens that the model would read.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/tokenize" \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr"}'
