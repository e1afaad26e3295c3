package dev.weir.gateway.fallback.queue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.IpAddress;
import io.netty.handler.codec.http.HttpMethod;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CredentialStripperTest {
  private static final RequestAttribute USER =
      new RequestAttribute(RequestAttribute.AttributeKind.HEADER, "X-User");
  private static final RequestAttribute QUERY =
      new RequestAttribute(RequestAttribute.AttributeKind.QUERY, "k");
  private static final RequestHead LOADED =
      post(
          "/",
          "Authorization: Bearer SECRET",
          "Cookie: a=SECRET",
          "Cookie: b=SECRET",
          "X-Api-Key: SECRET",
          "X-Homemade: SECRET",
          "Referer: https://shop.test/?reset=SECRET",
          "If-Match: \"1\"",
          "If-Match: \"2\"");

  @Test
  void onlyHarmlessHeadersAreKept() {
    assertThat(write(USER, LOADED, "acme").headers())
        .containsOnlyKeys("if-match", "idempotency-key", "x-request-id")
        .containsEntry("if-match", "\"1\", \"2\"");
  }

  @Test
  void listedHeadersAreKeptToo() {
    assertThat(write(USER, LOADED, "acme", "authorization", "cookie").headers())
        .containsEntry("authorization", "Bearer SECRET")
        .containsEntry("cookie", "a=SECRET; b=SECRET")
        .doesNotContainKey("x-api-key");
  }

  @Test
  void theCallersOwnKeyGoesBeforeTheIdUnlessItIsBlank() {
    QueuedWrite blank = write(USER, post("/", "Idempotency-Key:"), null);

    assertThat(blank.headers()).containsEntry("idempotency-key", blank.id());
    assertThat(write(USER, post("/", "Idempotency-Key: mine"), null).headers())
        .containsEntry("idempotency-key", "mine");
  }

  @ParameterizedTest
  @CsvSource({
    "/a?k=SECRET, /a",
    "/a?x=1&%6b=SECRET&y=%20&k=SECRET, /a?x=1&y=%20",
    "/a?access_token=SECRET&key=colour, /a?key=colour",
    "/a?&kk=1&, /a?&kk=1&",
    "/a?, /a?"
  })
  void aKeyLeavesTheQueryAndTheRestStaysAsSent(String sent, String kept) {
    assertThat(write(QUERY, post(sent), null).target()).isEqualTo(kept);
  }

  @Test
  void aListedParameterStays() {
    QueuedWrite write = write(QUERY, post("/a?k=ann"), "ann", "k");

    assertThat(List.of(write.target(), write.client())).containsExactly("/a?k=ann", "ann");
  }

  @Test
  void aClientWhoseNameMayBeItsSecretIsHashed() {
    String hash = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    assertThat(write(QUERY, post("/?k=abc"), "abc").client()).isEqualTo(hash);
    assertThat(
            write(new RequestAttribute(RequestAttribute.AttributeKind.COOKIE, "a"), LOADED, "abc")
                .client())
        .isEqualTo(hash);
    assertThat(
            write(
                    new RequestAttribute(RequestAttribute.AttributeKind.HEADER, "X-Api-Key"),
                    LOADED,
                    "abc")
                .client())
        .isEqualTo(hash);
    assertThat(
            write(
                    new RequestAttribute(RequestAttribute.AttributeKind.API_KEY, "X-Api-Key"),
                    LOADED,
                    "acme")
                .client())
        .isEqualTo("acme");
    RequestAttribute auth = new RequestAttribute(RequestAttribute.AttributeKind.HEADER, "X-Auth");
    assertThat(write(auth, post("/", "X-Auth: abc"), "abc").client()).isEqualTo(hash);
    assertThat(write(USER, post("/", "X-User: ann"), "ann").client()).isEqualTo("ann");
  }

  private static QueuedWrite write(
      RequestAttribute from, RequestHead request, String client, String... keep) {
    CredentialStripper stripper =
        new CredentialStripper(
            new ClientSettings(List.of(from), null, Map.of(), null, null),
            List.of(keep),
            List.of());
    return QueuedWriteConverter.of(
        "orders",
        request,
        IpAddress.parse("203.0.113.7"),
        client,
        "request-1",
        Map.of(),
        Instant.EPOCH,
        stripper);
  }

  private static RequestHead post(String target, String... lines) {
    HeaderList headers = new HeaderList();
    for (String line : lines) {
      int colon = line.indexOf(':');
      headers.add(line.substring(0, colon), line.substring(colon + 1).trim());
    }
    RemotePeer proxy = new RemotePeer(IpAddress.parse("10.0.0.1"), "10.0.0.1", true);
    return new RequestHead(
        HttpMethod.POST, target, "shop.test", HttpProtocol.HTTP_1_1, headers, -1, true, proxy);
  }
}
