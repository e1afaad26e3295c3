# From the repository's root: docker build -f deploy/Dockerfile -t weir .

# The jar holds the native libraries for both x86-64 and arm64, so one build serves either.
FROM --platform=$BUILDPLATFORM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2 ./weir --version

FROM eclipse-temurin:17-jre
RUN install -d -o 10001 -g 10001 /var/lib/weir
COPY --from=build /src/weir /src/weir-cli/target/weir.jar /src/LICENSE /opt/weir/
ENV PATH=/opt/weir:$PATH \
    XDG_STATE_HOME=/var/lib \
    JAVA_OPTS="-XX:MaxRAMPercentage=50 -XX:+ExitOnOutOfMemoryError"
USER 10001:10001
EXPOSE 8080 9901
ENTRYPOINT ["/opt/weir/weir"]
CMD ["run", "/etc/weir/weir.yaml"]
