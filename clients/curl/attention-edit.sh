#!/bin/sh
# What the model writes when its attention is flattened at every step.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/attention" \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr",
         "include": ["candidates"], "edits": [{"temperature": 100}]}'
