package dev.weir.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestTargetTest {
  @ParameterizedTest
  @CsvSource({
    "/, /, /",
    "*, /, *",
    "/LOGIN/?a=/../B, /login, /LOGIN/?a=/../B",
    "//login, /login, //login",
    "/%6cogin, /login, /%6cogin",
    "/login;a=1, /login, /login;a=1",
    "/a/;/b;x, /a/b, /a/;/b;x",
    "/open/../login?x, /login, /login?x",
    "/open;x/%2E%2e/./%6cogin, /login, /%6cogin",
    "/../../login, /login, /login",
    "/a/b/.., /a, /a/",
    "/.well-known/..a/..., /.well-known/..a/..., /.well-known/..a/...",
    "/a%2Fb, /a/b, /a%2Fb",
    "/a\\b, /a/b, /a\\b",
    "/a%3Bb+c%20d, /a;b+c d, /a%3Bb+c%20d",
    "/%252e%252e/a, /%2e%2e/a, /%252e%252e/a",
    "/CAF%C3%89, /café, /CAF%C3%89",
    "/caf\303\251, /café, /caf\303\251",
    "/login%0A, /login, /login%0A",
    "/%09a%0d%0a;x/b%0A%2Fc, /a/b/c, /%09a%0d%0a;x/b%0A%2Fc",
    "/a?100%, /a, /a?100%"
  })
  void routingSeesOneSpellingAndTheUpstreamLosesOnlyDotSegments(
      String sent, String path, String forwarded) {
    assertThat(RequestTarget.parse(sent).path()).isEqualTo(path);
    assertThat(RequestTarget.parse(sent).forwarded()).isEqualTo(forwarded);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "login",
        "http://a/",
        "**",
        "/a b",
        "/a\tb",
        "/a\177",
        "/a#b",
        "/a?b#c",
        "/a?b c",
        "/a%00",
        "/a%0B",
        "/a%1F",
        "/a/%0A",
        "/a/%09;x/b",
        "/a%2F%0D%0A",
        "/a/..%0A/b",
        "/a/%09./b",
        "/100%",
        "/%zz",
        "/%u002e",
        "/a/..;/b",
        "/a/.;x/b",
        "/a/%2e%2e;/b",
        "/a/..%3b/b",
        "/a/..%2fb",
        "/a%2f..%2Fb",
        "/a/..\\b",
        "/a/..%5cb",
        "/a;x%2f..%2fb",
        "/a//../b",
        "/a/;x/../b",
        "/a%2fb/../c",
        "/a/..%c0%afb",
        "/a%2fb\\c",
        "/€"
      })
  void whatBackendsDisagreeOnIsRefused(String sent) {
    assertThat(RequestTarget.parse(sent)).isNull();
  }

  @Test
  void aPlainTargetIsNotCopied() {
    String sent = "/api/v1/orders.json";
    assertThat(RequestTarget.parse(sent).path()).isSameAs(sent);
    assertThat(RequestTarget.parse(sent).forwarded()).isSameAs(sent);
    assertThat(RequestTarget.parse(sent).unsplit()).isNull();
  }

  @Test
  void aCaseSensitivePathKeepsItsLetters() {
    assertThat(RequestTarget.parse("/s//%41b/").path(true)).isEqualTo("/s/Ab");
  }

  @Test
  void queryValuesAreDecodedAndAllKept() {
    RequestTarget target = RequestTarget.parse("/?a=1&&b&%61=x+y%21&aa=2&a=%C3%A9=%&a");
    assertThat(target.query("a")).containsExactly("1", "x y!", "é=%", "");
    assertThat(target.query("c")).isEmpty();
    assertThat(RequestTarget.parse("/a=1").query("a")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"Shop.Example.:8080, shop.example", "[::1]:80, [::1]", "[::1], [::1]", ", ''"})
  void aHostLosesItsCasePortAndTrailingDot(String sent, String host) {
    assertThat(HostNormalizer.normalize(sent)).isEqualTo(host);
  }

  @ParameterizedTest
  @CsvSource({
    "http://a.example:81/b?c, a.example:81, /b?c",
    "HTTPS://a.example, a.example, /",
    "http://user:pass@a.example?to=x@y/z, a.example, /?to=x@y/z"
  })
  void anAbsoluteUrlSplitsIntoHostAndTarget(String url, String host, String target) {
    assertThat(AbsoluteUrl.split(url)).isEqualTo(new AbsoluteUrl(host, target));
    assertThat(AbsoluteUrl.split(target)).isNull();
  }

  @Provide
  Arbitrary<String> paths() {
    return Arbitraries.of(
            "/", "/", "/", "/a", "/B", "c", ".", "/..", "/.", "%2e", "%2F", "%62", ";", ";p=1")
        .list()
        .ofMaxSize(9)
        .map(parts -> "/" + String.join("", parts));
  }

  /** Whichever order a backend decodes, strips, merges and resolves in, it finds no dots left. */
  @Property(seed = "1", tries = 5000)
  void anAcceptedPathMeansTheSameAsItsForwardedFormAndAsANaiveReading(
      @ForAll("paths") String sent) {
    RequestTarget target = RequestTarget.parse(sent);
    if (target == null) {
      assertThat(decode(sent)).containsPattern("/\\.\\.?([/;]|$)");
      return;
    }
    assertThat(target.path()).isEqualTo(naive(sent));
    assertThat(RequestTarget.parse(target.forwarded()).path()).isEqualTo(target.path());
    assertThat(RequestTarget.parse(target.forwarded()).forwarded()).isEqualTo(target.forwarded());
    assertThat(decode(target.forwarded())).doesNotContainPattern("/\\.\\.?([/;]|$)");
    if (!sent.contains("%") && !sent.contains("//") && !sent.contains("/..")) {
      assertThat(target.forwarded()).isEqualTo(URI.create(sent).normalize().toString());
    }
  }

  private static String naive(String sent) {
    Deque<String> kept = new ArrayDeque<>();
    for (String segment : decode(sent.replaceAll(";[^/]*", "")).split("/")) {
      if (segment.equals("..")) {
        kept.pollLast();
      } else if (!List.of("", ".").contains(segment)) {
        kept.add(segment.toLowerCase(Locale.ROOT));
      }
    }
    return "/" + String.join("/", kept);
  }

  private static String decode(String text) {
    return URLDecoder.decode(text, StandardCharsets.UTF_8);
  }
}
