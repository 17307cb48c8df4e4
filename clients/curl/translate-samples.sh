#!/bin/sh
# Three translations drawn at random; the seed makes them the same each time.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/translate" \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr", "alignment": false,
         "n_best": 3, "sample": {"top_p": 0.9, "seed": 1}}'
