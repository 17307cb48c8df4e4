#!/bin/sh
# The loaded models, with their sizes and limits.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/models"
