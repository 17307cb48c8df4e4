#!/bin/sh
# Weights and context vectors as float32 arrays, saved to context.safetensors.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/context" \
    -H 'Accept: application/x-safetensors' -o context.safetensors \
    -d '{"text": "The red car is parked outside.", "target_lang": "fr"}'
