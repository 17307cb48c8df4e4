#!/bin/sh
# Each language, and those that it can be translated into.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/languages"
