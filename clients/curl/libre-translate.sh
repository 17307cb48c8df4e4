#!/bin/sh
# A translation in LibreTranslate's protocol, from a form.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/translate" \
    -d q='The red car is parked outside.' -d source=auto -d target=fr
