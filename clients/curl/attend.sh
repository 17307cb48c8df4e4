#!/bin/sh
# Score, softmax and blend on your own vectors.
curl -sS --fail-with-body "${SEARCHLIGHT_URL:-localhost:8080}/v1/attend" \
    -d '{"query": [1, 0], "keys": [[2, 0], [0, 2]], "values": [[10], [20]]}'
