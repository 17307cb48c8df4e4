# Two replicas behind HAProxy, which does TLS on port 443 of every address:
#   SEARCHLIGHT_API_KEY=... TLS_PEM=/path/to/chain-and-key.pem docker compose -f docker/replicas/compose.yaml up -d
name: searchlight-replicas

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-replica: &replica
  <<: *confined
  build:
    context: ../..
    dockerfile: docker/Dockerfile
  environment:
    SEARCHLIGHT_MODELS: ${SEARCHLIGHT_MODELS:-google-t5/t5-small@df1b051c49625cf57a3d0d8d3863ed4d13564fe4}
    SEARCHLIGHT_API_KEY: ${SEARCHLIGHT_API_KEY:?choose the key that callers must send}
    SEARCHLIGHT_ALLOW_HOST: "*" # the certificate settles the name
    SEARCHLIGHT_DRAIN_DELAY: "3" # HAProxy notices within two seconds
    SEARCHLIGHT_LOG_FORMAT: json
    HF_TOKEN:
  volumes:
    - downloads:/data
  cpus: 2
  mem_limit: 1g
  stop_grace_period: 330s

services:
  # Named one by one, so that each can be replaced while the other serves.
  replica-a: *replica
  replica-b: *replica

  proxy:
    <<: *confined
    image: docker.io/library/haproxy:3.0
    depends_on: [replica-a, replica-b]
    ports:
      - 443:8443
    environment:
      LISTEN: :8443
      TLS_PEM: /run/secrets/tls
      RESOLVER: 127.0.0.11:53 # Docker's own
      REPLICA_A: replica-a:8080
      REPLICA_B: replica-b:8080
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    secrets: [tls]

secrets:
  tls:
    file: ${TLS_PEM:?name a file with the certificate chain and its key, which user 99 can read}

volumes:
  downloads:
