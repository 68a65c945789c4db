# Build from the repository's root: docker build -f docker/Dockerfile -t sensegraph .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=devel
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -o /out/sensegraph \
      -ldflags "-s -w -X github.com/sensegraph/sensegraph/server/version.release=$VERSION" . \
 && mkdir /out/data

# The base has CA certificates, /tmp and an unprivileged user, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/sensegraph /usr/local/bin/sensegraph
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV SENSEGRAPH_DATA=/data SENSEGRAPH_LISTEN=0.0.0.0:64210
VOLUME /data
EXPOSE 64210
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m CMD ["sensegraph", "health"]
ENTRYPOINT ["sensegraph"]
CMD ["serve"]
