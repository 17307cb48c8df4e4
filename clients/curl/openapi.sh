#!/bin/sh
# The OpenAPI schema.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/openapi.json"
