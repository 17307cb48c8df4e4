#!/bin/sh
# Which heads of cross-attention matter over two sentences.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/heads" \
    -d '{"text": ["The red car.", "The mouse sleeps."], "target_lang": "fr", "attention": ["cross"], "decimals": 3}'
