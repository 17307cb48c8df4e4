#!/bin/sh
# The viewer's page.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/"
