#!/bin/sh
# Succeeds while the process lives.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/health"
