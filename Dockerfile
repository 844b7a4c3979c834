FROM node:22-trixie-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN mkdir /package && npm pack --pack-destination /package

FROM node:22-trixie-slim
# The client programs are for `tidegate backup` and `tidegate restore`.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates postgresql-client \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=from=build,source=/package,target=/package \
    npm install --global --ignore-scripts /package/*.tgz \
    && npm cache clean --force \
    && install --directory --owner=node --group=node --mode=700 /data

# The image's `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /data
VOLUME /data
ENV HOST=0.0.0.0 PORT=4700 TIDEGATE_HOME=/data
EXPOSE 4700
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
    CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.PORT + '/api/health').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["tidegate"]
CMD ["serve"]
