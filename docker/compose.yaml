# docker compose -f docker/compose.yaml up
# Serves what scripts/serve does, at http://localhost:8080, and keeps its downloads.
name: searchlight

services:
  searchlight:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports:
      - 127.0.0.1:8080:8080
    environment:
      SEARCHLIGHT_TRY_MODEL: google-t5/t5-small@df1b051c49625cf57a3d0d8d3863ed4d13564fe4
      SEARCHLIGHT_ALLOW_HOST: searchlight # its name to other containers; localhost always passes
      # These come from your shell, if it sets them.
      SEARCHLIGHT_MODELS:
      SEARCHLIGHT_LANGUAGES:
      SEARCHLIGHT_CATALOGUE:
      SEARCHLIGHT_MODEL_MEMORY:
      SEARCHLIGHT_PRECISION:
      SEARCHLIGHT_CORS_ORIGIN:
      SEARCHLIGHT_API_KEY:
      HF_TOKEN:
    volumes:
      - downloads:/data
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  downloads:
