package dev.weir.gateway.decision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Table;
import dev.weir.testkit.DecisionTable;
import dev.weir.testkit.Redis;
import dev.weir.time.Clock;
import io.envoyproxy.envoy.extensions.common.ratelimit.v3.RateLimitDescriptor;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitRequest;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.Code;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitResponse.DescriptorStatus;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitServiceGrpc;
import io.envoyproxy.envoy.service.ratelimit.v3.RateLimitServiceGrpc.RateLimitServiceBlockingStub;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The client is generated from Envoy's published API. */
class EnvoyTest extends DecisionFixture {
  private static final String CALLER_ENTRY = "remote_address=192.0.2.1";

  private RateLimitServiceBlockingStub envoy;

  private void serve(String policy) throws IOException {
    serve(policy, clock);
  }

  private void serve(String policy, Clock time) throws IOException {
    start(SERVICE + policy, time);
    ManagedChannel channel =
        Grpc.newChannelBuilderForAddress(
                "127.0.0.1", servicePort(), InsecureChannelCredentials.create())
            .build();
    closing((AutoCloseable) channel::shutdownNow);
    envoy = RateLimitServiceGrpc.newBlockingStub(channel).withDeadlineAfter(2, TimeUnit.MINUTES);
  }

  /** Each descriptor is its entries, as {@code key=value}, with spaces between. */
  private static RateLimitRequest request(int hits, String... descriptors) {
    RateLimitRequest.Builder request =
        RateLimitRequest.newBuilder().setDomain("any").setHitsAddend(hits);
    for (String entries : descriptors) {
      RateLimitDescriptor.Builder descriptor = request.addDescriptorsBuilder();
      for (String entry : entries.split(" ")) {
        String[] pair = entry.split("=", 2);
        descriptor.addEntriesBuilder().setKey(pair[0]).setValue(pair[1]);
      }
    }
    return request.build();
  }

  private Code code(int hits, String... descriptors) {
    return envoy.shouldRateLimit(request(hits, descriptors)).getOverallCode();
  }

  /** A refusal's own status is in its body, since Envoy makes every one a 429. */
  private static Message asHttp(RateLimitResponse response) {
    List<String> fields =
        response.getResponseHeadersToAddList().stream()
            .map(header -> header.getKey() + ": " + header.getValue())
            .toList();
    Message answer = new Message("", fields, response.getRawBody().toStringUtf8(), List.of());
    int status = response.getOverallCode() == Code.OK ? 200 : answer.json().get("status").asInt();
    return new Message("HTTP/2 " + status, fields, answer.body(), List.of());
  }

  @Test
  void itAgreesWithTheTable() throws IOException {
    serve(DecisionTable.policy());
    Table.passThrough(
        clock,
        row -> {
          List<String> all = new ArrayList<>();
          all.add("remote_address=" + row.from());
          all.add("method=%s path=%s host=%s".formatted(row.method(), row.target(), row.host()));
          row.headers().forEach((name, value) -> all.add(name + "=" + value));
          RateLimitResponse response =
              envoy.shouldRateLimit(request(0, all.toArray(String[]::new)));
          assertThat(response.getStatusesList())
              .hasSameSizeAs(all)
              .allMatch(status -> status.getCode() == response.getOverallCode());
          return asHttp(response);
        });
  }

  @Test
  void aStatusTellsOfTheTightestLimitAndHitsAreTheCost() throws IOException {
    serve("limits: { per-ip: { per: ip, rate: 10/min, cost: 2 }, all: { rate: 99/s } }");
    DescriptorStatus status = envoy.shouldRateLimit(request(3, CALLER_ENTRY)).getStatuses(0);
    assertThat(status.getCode()).isEqualTo(Code.OK);
    assertThat(status.getCurrentLimit().getName()).isEqualTo("per-ip");
    assertThat(status.getCurrentLimit().getRequestsPerUnit()).isEqualTo(10);
    assertThat(status.getCurrentLimit().getUnit())
        .isEqualTo(RateLimitResponse.RateLimit.Unit.MINUTE);
    assertThat(status.getLimitRemaining()).isEqualTo(4);
    assertThat(status.getDurationUntilReset().getSeconds()).isEqualTo(60);

    assertThat(code(3, CALLER_ENTRY)).isEqualTo(Code.OVER_LIMIT);
    assertThat(code(-1, CALLER_ENTRY)).as("the greatest uint32").isEqualTo(Code.OVER_LIMIT);
    assertThat(List.of(code(0, CALLER_ENTRY), code(1, CALLER_ENTRY), code(0, CALLER_ENTRY)))
        .containsExactly(Code.OK, Code.OK, Code.OVER_LIMIT);
  }

  @Test
  void aDescriptorsOwnHitsStandInPlaceOfTheCalls() throws IOException {
    serve("limits: { all: { rate: 10/min } }");
    // Field 3, a UInt64Value of 7, which is newer than this client.
    RateLimitDescriptor seven = RateLimitDescriptor.parseFrom(new byte[] {0x1a, 2, 0x08, 7});
    RateLimitRequest request = request(2).toBuilder().addDescriptors(seven).build();
    assertThat(envoy.shouldRateLimit(request).getStatuses(0).getLimitRemaining()).isEqualTo(3);
  }

  @Test
  void aCheckCountsNothingAndARefundGivesBack() throws IOException {
    serve("limits: { all: { rate: 10/min } }");
    chargesChecksAndRefunds();
  }

  @Test
  void checksAndRefundsWorkThroughRedis() throws IOException {
    Redis redis = closing(Redis.start());
    serve(
        "store: { redis: '%s', timeout: 10s }\nlimits: { all: { rate: 10/h } }"
            .formatted(redis.url()),
        Clock.system());
    awaitMetric(1, "weir_store_up");
    chargesChecksAndRefunds();
  }

  private void chargesChecksAndRefunds() throws IOException {
    // An empty UInt64Value in field 3 is zero, and field 4 is is_negative_hits.
    byte[] check = {0x1a, 0};
    byte[] refundOfFour = {0x1a, 2, 0x08, 4, 0x20, 1};
    assertThat(code(9, CALLER_ENTRY)).isEqualTo(Code.OK);
    assertThat(List.of(code(check), code(check), code(1, CALLER_ENTRY))).containsOnly(Code.OK);
    assertThat(code(check)).isEqualTo(Code.OVER_LIMIT);

    assertThat(code(refundOfFour)).isEqualTo(Code.OK);
    assertThat(code(5, CALLER_ENTRY)).isEqualTo(Code.OVER_LIMIT);
    assertThat(code(4, CALLER_ENTRY)).isEqualTo(Code.OK);

    for (int i = 0; i < 5; i++) {
      assertThat(code(refundOfFour)).isEqualTo(Code.OK);
    }
    assertThat(code(10, CALLER_ENTRY)).isEqualTo(Code.OK);
    assertThat(code(1, CALLER_ENTRY)).as("refunds beyond what was used").isEqualTo(Code.OVER_LIMIT);
  }

  private Code code(byte[] descriptor) throws IOException {
    RateLimitDescriptor parsed = RateLimitDescriptor.parseFrom(descriptor);
    return envoy
        .shouldRateLimit(request(1).toBuilder().addDescriptors(parsed).build())
        .getOverallCode();
  }

  @Test
  void aCallThatCannotBeRoutedMeetsTheTopLevelOnly() throws IOException {
    serve(
        """
        limits: { per-ip: { per: ip, rate: 1/h } }
        routes: { home: { path: /, limits: { none: { rate: 0/h } } } }
        """);
    assertThat(code(0, CALLER_ENTRY)).isEqualTo(Code.OK);
    assertThat(code(0, CALLER_ENTRY, "x-forwarded-for=192.0.2.9")).isEqualTo(Code.OVER_LIMIT);
  }

  @Test
  void anEmptyHostIsNoWayRoundARoute() throws IOException {
    serve("routes: { a: { host: a.test }, rest: { path: /**, limits: { none: { rate: 0/h } } } }");
    assertThat(code(0, "host=a.test")).isEqualTo(Code.OK);
    assertThat(code(0, "host=")).isEqualTo(Code.OVER_LIMIT);
  }

  @Test
  void aRequestThatWouldBeHeldIsRefused() throws IOException {
    serve("limits: { paced: { rate: 1/s, algorithm: leaky-bucket, wait: 10s } }");
    assertThat(code(0, CALLER_ENTRY)).isEqualTo(Code.OK);
    Message refusal = asHttp(envoy.shouldRateLimit(request(0, CALLER_ENTRY)));
    assertThat(refusal.header("Retry-After")).isEqualTo("1");
  }

  @Test
  void aCallThatEnvoyGivesUpOnIsStillCharged() throws IOException {
    Redis redis = closing(Redis.start());
    serve(
        "store: { redis: \"%s\", timeout: 60s }\nlimits: { all: { rate: 5/h } }"
            .formatted(redis.url()),
        Clock.system());
    awaitMetric(1, "weir_store_up");
    assertThat(code(2, CALLER_ENTRY)).isEqualTo(Code.OK);
    redis.freeze();
    assertThatThrownBy(
            () -> envoy.withDeadlineAfter(1, TimeUnit.SECONDS).shouldRateLimit(request(3, "a=b")))
        .hasMessageContaining("DEADLINE_EXCEEDED");
    redis.thaw();
    awaitMetric(2, "weir_requests_total", "outcome=allowed");
    assertThat(code(1, CALLER_ENTRY)).isEqualTo(Code.OVER_LIMIT);
  }

  @Test
  void callsPastTheCapsAreRefusedWithTheirCause() throws IOException {
    serve("limits: { all: { rate: 10/min } }");
    assertThatThrownBy(() -> code(0, "a=" + "b".repeat(1 << 20)))
        .hasMessageContaining("RESOURCE_EXHAUSTED");
    assertThatThrownBy(() -> code(0, Collections.nCopies(1025, "a=b").toArray(String[]::new)))
        .hasMessageContainingAll("INVALID_ARGUMENT", "1024");
    assertThatThrownBy(() -> envoy.withCompression("gzip").shouldRateLimit(request(0, "a=b")))
        .hasMessageContaining("UNIMPLEMENTED");
    assertThat(code(0, "a=b\nc")).isEqualTo(Code.OVER_LIMIT);
    assertThat(code(0, "a=" + "b".repeat(60_000), "(odd)=key")).isEqualTo(Code.OK);
  }
}
