package dev.weir.identity;

import static dev.weir.identity.Sent.get;
import static dev.weir.identity.Sent.source;
import static dev.weir.identity.Sent.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.KeyHashSeed;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Limit.OnMissingKey;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LimitKeyResolverTest {
  private static final KeyHashSeed SEED = new KeyHashSeed(1, 2);
  private static final ClientSettings BY_HEADER =
      new ClientSettings(List.of(source("header:X-User")), null, Map.of(), null, null);

  @Test
  void anIpv6NetworkIsOneClient() { // traefik 9721
    assertShared(per("ip"), with().from("2001:db8:0:1::1"), with().from("2001:db8:0:1:ffff:1:2:3"));
    assertShared(per("ip"), with().from("192.0.2.7"), with().from("::ffff:192.0.2.7"));
    assertApart(
        per("ip"),
        with().from("2001:db8:0:1::1"),
        with().from("2001:db8:0:2::1"),
        with().from("192.0.2.7"),
        with().from("192.0.2.8"),
        with().from("0:ffff:c000:207::"));
  }

  @Test
  void clientsWithNoKeyAreCountedByAddress() { // envoy 10124, traefik 8052
    LimitKeyResolver reader = per("header:X-Key");
    assertShared(reader, with(), with("x-key:"), with("x-key: \t"), with("x-key:", "x-key:"));
    assertApart(reader, with(), with().from("192.0.2.2"), with("x-key:a"));
  }

  @Test
  void aKeyThatSpellsAnAddressCannotDrainThatAddress() {
    assertApart(per("header:X-Key"), with().from("1.2.3.4"), with("x-key:1.2.3.4"));
  }

  @Test
  void everyCharOfALongKeyCounts() {
    String stem = "k".repeat(4096);
    LimitKeyResolver reader = per("header:X-Key");
    assertShared(reader, with("x-key:" + stem), with("x-key:" + stem).from("192.0.2.2"));
    assertApart(reader, with("x-key:" + stem), with("x-key:" + stem + "a"), with());
  }

  @Test
  void missingSaysWhatHappensWithoutTheKey() {
    assertThat(per(OnMissingKey.SKIP, "query:k").fingerprint(get("/?k=")))
        .isEqualTo(LimitKeyResolver.SKIP);
    assertThat(per(OnMissingKey.REFUSE, "query:k").fingerprint(get("/")))
        .isEqualTo(LimitKeyResolver.REFUSE);
    assertShared(per(OnMissingKey.SHARED, "query:k"), get("/"), get("/?k=%20").from("192.0.2.2"));
    assertApart(per(OnMissingKey.SHARED, "query:k"), get("/"), get("/?k=a"));
    assertApart(per(OnMissingKey.REFUSE, "ip"), with(), with().from("192.0.2.2"));
  }

  @Test
  void onlyTheMissingPartIsReplacedByTheAddress() {
    assertApart(
        per("header:A", "header:B"),
        with("a:1"),
        with("a:2"),
        with("b:1"),
        with("a:1").from("192.0.2.2"));
  }

  @ParameterizedTest
  @EnumSource
  void aKeySentWithDifferentValuesIsNeverFreshAndNeverSkipped(OnMissingKey missing) {
    Map<String, Supplier<Stream<Sent>>> ambiguous =
        Map.of(
            "header:K",
                () -> Stream.of(with("k:a", "k:b"), with("k:a", "k:"), with("k:a", "k:b", "k:a")),
            "query:k", () -> Stream.of(get("/?k=a&k=b"), get("/?k=a&%6b=c")),
            "cookie:k", () -> Stream.of(with("cookie:k=a; k=b"), with("cookie:k=a", "cookie:k=c")),
            "client", () -> Stream.of(with("x-user:a", "x-user:b").under(BY_HEADER)));
    long expected =
        missing == OnMissingKey.REFUSE ? LimitKeyResolver.REFUSE : per("ip").fingerprint(with());
    ambiguous.forEach(
        (part, sent) ->
            assertThat(sent.get().map(per(missing, part)::fingerprint))
                .as(part)
                .containsOnly(expected));
  }

  @Test
  void otherSpellingsOfAValueAreThatValue() {
    assertShared(per("header:K"), with("k:a"), with("k:a", "k:a"), with("k: a "));
    assertShared(per("query:k"), get("/?k=a"), get("/?x=1&k=%61"), get("/?k=a&k=a+"));
    assertShared(
        per("cookie:k"),
        with("cookie:k=a"),
        with("cookie:kk=b;k = \"a\"; flag", "cookie:K=c"),
        with("cookie:k=%61; k=a"));
    assertApart(per("cookie:k"), with("cookie:k=%"), with("cookie:k=a=b"), with("cookie:k=a"));
  }

  @Test
  void respellingTheSchemeOfATokenMakesNoFreshKey() {
    assertShared(
        per("header:Authorization"),
        with("authorization:Bearer aB"),
        with("authorization:bEARER aB"),
        with("authorization:Bearer   aB"),
        with("authorization:Bearer\taB"));
    assertApart(
        per("header:Authorization"),
        with("authorization:Bearer aB"),
        with("authorization:Bearer ab"),
        with("authorization:aB"),
        with("authorization:ab"));
  }

  @Test
  void textCannotMoveFromOnePartToTheNext() {
    assertApart(
        per(OnMissingKey.SHARED, "header:A", "header:B"),
        with("a:xy", "b:z"),
        with("a:x", "b:yz"),
        with("a:z", "b:xy"),
        with("a:xyz"),
        with("b:xyz"));
  }

  @Test
  void pathsMethodsAndHostsAreCountedInOneSpelling() {
    assertShared(per("path"), get("/a/b"), get("//A/x/../%62;v=1/?q"));
    assertShared(per("method"), get("/"), new Sent("HEAD", "/"), new Sent("get", "/"));
    assertShared(per("host"), with("host:shop.example"), with("host:Shop.Example.:8080"));
    assertApart(
        per("path", "method", "host", "route"),
        get("/"),
        get("/a"),
        new Sent("POST", "/"),
        with("host:a"),
        get("/").routed("other", null, false));
  }

  @Test
  void letterCaseMattersOnlyWhereItDoesToTheRoute() {
    assertShared(per("param:p"), with().routed("r", "a", false), with().routed("r", "A", false));
    assertApart(per("param:p"), with().routed("r", "a", true), with().routed("r", "A", true));
    assertApart(per("path"), get("/a").routed("r", null, true), get("/A").routed("r", null, true));
  }

  @Test
  void aLimitWithNoPartsHasOneCounter() {
    assertShared(per(OnMissingKey.REFUSE), get("/a"), with("k:a").from("192.0.2.2"));
  }

  @Test
  void fingerprintsDependOnTheSeedAlone() {
    LimitKeyResolver other =
        new LimitKeyResolver(List.of(source("ip")), OnMissingKey.IP, KeyHashSeed.random());
    assertThat(per("ip").fingerprint(with()))
        .isEqualTo(per("ip").fingerprint(with()))
        .isNotEqualTo(other.fingerprint(with()));
  }

  /** The values are CPython's, whose hash of bytes is SipHash-1-3, with PYTHONHASHSEED=0. */
  @Test
  void theHashIsSipHash13() {
    assertThat(Stream.of("", "abc", "abcd", "café €12", "x".repeat(200)))
        .map(text -> new KeyHashSeed(0, 0).hash(1, 2, text))
        .containsExactly(
            -358736473817604792L,
            -3785329523137262101L,
            7971414836598285833L,
            6281393035510679015L,
            7093423508888268432L);
  }

  @Test
  void aKeyIsDescribedWithoutItsSecrets() {
    Sent sent = with("k:test", "x-user:test", "cookie:c=1;c=2").from("2001:db8::7");
    assertThat(
            per("ip", "header:K", "client", "method", "query:q", "cookie:c")
                .describe(sent.under(BY_HEADER)))
        .containsExactly(
            new LimitKeyPart("ip", "2001:db8::/64"),
            new LimitKeyPart("header:K", "sha256:9f86d081"),
            new LimitKeyPart("client", "sha256:9f86d081"),
            new LimitKeyPart("method", "GET"),
            new LimitKeyPart("query:q", "missing, so counted by address 2001:db8::/64"),
            new LimitKeyPart(
                "cookie:c", "sent with different values, so counted by address 2001:db8::/64"));
  }

  private static LimitKeyResolver per(String... parts) {
    return per(OnMissingKey.IP, parts);
  }

  private static LimitKeyResolver per(OnMissingKey missing, String... parts) {
    return new LimitKeyResolver(Stream.of(parts).map(Sent::source).toList(), missing, SEED);
  }

  private static void assertShared(LimitKeyResolver reader, Sent... requests) {
    assertThat(counters(reader, requests)).hasSize(1);
  }

  private static void assertApart(LimitKeyResolver reader, Sent... requests) {
    assertThat(counters(reader, requests)).hasSameSizeAs(requests);
  }

  private static List<Long> counters(LimitKeyResolver reader, Sent... requests) {
    List<Long> counters = Stream.of(requests).map(reader::fingerprint).distinct().toList();
    assertThat(counters).doesNotContain(LimitKeyResolver.SKIP, LimitKeyResolver.REFUSE);
    return counters;
  }
}
