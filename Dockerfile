FROM node:22-bookworm-slim AS site
WORKDIR /web
COPY web/package.json web/package-lock.json ./
RUN npm ci --omit=dev
COPY web .
RUN npm run build

FROM rust:1.95-bookworm AS binary
WORKDIR /plyground
COPY . .
COPY --from=site /web/dist /site
RUN PLYGROUND_SITE_DIST=/site cargo build --release --locked -p plyground

# This Debian has the Stockfish that the ladder was calibrated with.
FROM debian:bookworm-slim
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates stockfish \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 plyground
COPY --from=binary /plyground/target/release/plyground /usr/local/bin/
USER 1000
WORKDIR /home/plyground
EXPOSE 3010
ENTRYPOINT ["plyground"]
CMD ["serve", "--host", "0.0.0.0"]
