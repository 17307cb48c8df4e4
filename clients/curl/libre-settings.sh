#!/bin/sh
# What LibreTranslate's front ends ask before they start.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/frontend/settings"
