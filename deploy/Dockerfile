# UNTESTED: this image has never been built. Build it from the root of a checkout:
#   docker build -f deploy/Dockerfile -t runi-relay .
#   docker run -d -p 127.0.0.1:7864:7864 -v runi-relay:/data runi-relay

FROM node:24-slim AS build
WORKDIR /src
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
WORKDIR /opt/runi
COPY --from=build /src/package.json ./
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/dist dist
RUN chmod +x dist/cli.cjs \
    && ln -s /opt/runi/dist/cli.cjs /usr/local/bin/runi \
    && install -d -m 700 -o node -g node /data
USER node
ENV RUNI_RELAY_DATA=/data RUNI_RELAY_HOST=0.0.0.0
VOLUME /data
EXPOSE 7864
# For plain ws:// behind a proxy. With the relay's own TLS, run it with --no-healthcheck.
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.RUNI_RELAY_PORT || 7864}/healthz`).then((r) => process.exit(r.ok ? 0 : 1))"]
CMD ["runi", "relay", "serve"]
