#!/bin/sh
# Prometheus metrics.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/metrics"
