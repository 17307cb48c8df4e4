#!/bin/sh
# Succeeds once the models are loaded.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/ready"
