#!/bin/sh
# The language of a text.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/detect" -d q='La voiture rouge est garée dehors.'
