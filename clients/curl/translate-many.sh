#!/bin/sh
# Several texts in one request, without alignments.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/translate" \
    -d '{"text": ["Hello.", "The mouse sleeps."], "target_lang": "fr", "alignment": false}'
