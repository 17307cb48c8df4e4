# From the project's root: docker build -f docker/Dockerfile -t searchlight .
# BASE is Debian 12 or later, on amd64 or arm64.
ARG BASE=docker.io/library/debian:12-slim

FROM ${BASE} AS build
ARG DEBIAN_FRONTEND=noninteractive
WORKDIR /source
COPY scripts/packages/build.apt /tmp/
RUN apt-get update -qq && xargs apt-get install -y -qq --no-install-recommends file </tmp/build.apt
COPY . .
RUN cmake -B build -G Ninja -DSEARCHLIGHT_TESTS=OFF \
    && cmake --build build \
    && cpack --config build/CPackConfig.cmake

# The package knows which libraries it needs on this base.
FROM ${BASE}
ARG DEBIAN_FRONTEND=noninteractive
RUN --mount=type=bind,from=build,source=/source/build,target=/mnt \
    apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends /mnt/searchlight_*.deb \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 10001 -g 0 -m 775 /data

# A published port may well be a loopback one, so Host names are checked as they are there.
ENV SEARCHLIGHT_HOST=0.0.0.0 \
    SEARCHLIGHT_ALLOW_HOST=localhost \
    SEARCHLIGHT_PROFILE_DIR=/data/profiles \
    HF_HOME=/data
USER 10001
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=6s --start-period=10m CMD ["searchlight", "health"]
ENTRYPOINT ["searchlight"]
CMD ["serve"]
