# From the root of the repository or the release archive: docker build -f deploy/Dockerfile -t weir .

# The jar holds the native libraries for both x86-64 and arm64, so one build serves either.
FROM --platform=$BUILDPLATFORM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 WEIR_JAVA_OPTS=-Xshare:auto ./weir --version \
    && if [ -d weir-cli ]; then mv weir-cli/target/weir.jar .; fi

FROM eclipse-temurin:17-jre
RUN install -d -o 10001 -g 10001 /var/lib/weir /var/cache/weir
COPY --from=build /src/weir /src/weir.jar /src/LICENSE /src/NOTICE /opt/weir/
ENV PATH=/opt/weir:$PATH \
    XDG_CACHE_HOME=/var/cache \
    XDG_STATE_HOME=/var/lib \
    JAVA_OPTS="-XX:MaxRAMPercentage=50"
USER 10001:10001
# The first command starts the making of the class archive, which every container then finds ready.
RUN weir --version && timeout 600 sh -c 'until ls /var/cache/weir/*.jsa 2>/dev/null; do sleep 1; done'
EXPOSE 8080 9901
ENTRYPOINT ["/opt/weir/weir"]
CMD ["run", "/etc/weir/weir.yaml"]
