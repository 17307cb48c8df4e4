#!/bin/sh
# The word links of a pair that you supply.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/align" \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr",
         "target": "La voiture rouge est garée dehors.", "matrix": false}'
