# Both stages are the same Debian release, so the binary finds the C library that it was linked against.
FROM rust:1.95-slim-trixie AS build
WORKDIR /src
COPY . .
# A cache mount is not part of the layer, so the binary leaves it in the same step.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked --bin hookwell \
    && cp target/release/hookwell /usr/local/bin/hookwell

FROM debian:trixie-slim
# Receivers' certificates are verified against the system's roots.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin hookwell \
    && install --directory --owner hookwell --group hookwell --mode 0700 /data /backups
COPY --from=build /usr/local/bin/hookwell /usr/local/bin/hookwell

# A number, so that an orchestrator can tell that it is not root.
USER 10001:10001
ENV HOOKWELL_LISTEN=0.0.0.0:8080 \
    HOOKWELL_DATA=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["hookwell", "healthcheck"]

# On SIGTERM, attempts in flight get 8 seconds to finish, requests 6 more, and a replica that is behind 15. Docker waits
# only 10, so run it with `--stop-timeout 40`.
ENTRYPOINT ["hookwell"]
CMD ["serve"]
