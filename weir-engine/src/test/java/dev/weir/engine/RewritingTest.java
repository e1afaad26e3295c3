package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.request.RequestTarget;
import dev.weir.route.PathRewrite;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RewritingTest {
  private static Door door(String keys) {
    return new Door(Door.Answers.AT_ONCE, "routes: { a: { to: 'http://a:1', " + keys + " } }");
  }

  /** The upstream's target, or why there is none. */
  private static String sent(Door door, String target) {
    Door.Call call = door.send(get(target));
    if (!call.refused() && call.ticket.route() == null) {
      return "NO_ROUTE";
    }
    return call.refused()
        ? call.ticket.decision().reason().name()
        : call.ticket.context().target(PathRewrite.of(call.ticket.route().route().transform()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /s/{id}     | /items/{id}/basic | /S/AbC?x=%41&y  | /items/AbC/basic?x=%41&y
          /s/{id}     | /items/{id}       | /s/a%20b%3Fc%23 | /items/a%20b%3Fc%23
          /s/{id}     | /items/{id}       | /s/a%2Fb        | /items/a%2Fb
          /s/{id}     | /items/{id}       | /s/a\\b         | /items/a%5Cb
          /s/{id}     | /items/{id}       | /s%2Fb          | /items/b
          /s/{id}     | /items/{id}       | /s/%252e%252e   | /items/%252e%252e
          /s/{id}     | /items/{id}       | //s;a/x/../7;b/ | /items/7
          /{a}/{b}    | /{b}-{a}.json     | /caf%C3%A9/B    | /B-caf%C3%A9.json
          /s          | /café x/          | /s?q            | /caf%C3%A9%20x/?q
          /s/**       | /v2/{**}          | /s/A//b;c/?q    | /v2/A//b;c/?q
          /s/**       | /v2/{**}          | /s              | /v2
          /s/**       | /v2/{**}          | /s/             | /v2/
          /s/**       | /{**}             | /s              | /
          /s/**       | /{**}             | /s//host/x      | /host/x
          /s/**       | /{**}/raw         | /s              | /raw
          /s/**       | /{**}/raw         | /s/a/           | /a/raw
          /s/**/x/{n} | /{n}/{**}         | /s/a/x/b/x/7    | /7/a/x/b
          /s/**/x/{n} | /{n}/{**}         | /s/x/7          | /7
          /**         | /app/{**}         | /               | /app/
          """)
  void parametersGoOnAsTheyWereSent(String path, String rewrite, String target, String expected) {
    Door door = door("path: '%s', rewrite: '%s'".formatted(path, rewrite));
    assertThat(sent(door, target)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /v(?<n>[0-9]+)/o     | /o/{n}     | /V%31%32/o/    | /o/%31%32
          /é(?<n>.+)           | /o/{n}     | /%C3%A9%C3%89x | /o/%C3%89x
          /api(?<rest>/.*)     | /v2{rest}  | /api/A/b/?q    | /v2/A/b/?q
          /api(?<rest>/.*)     | /{rest}    | /api/a         | /a
          /api/(?<rest>.*)     | /v2/{rest} | /api/a%2Fb     | /v2/a%2Fb
          /a(/(?<n>[0-9]+))?   | /b/{n}     | /a             | /b
          /f-(?<name>[^/]+)    | /f/{name}  | /f-..          | BAD_TARGET
          /f-(?<name>[^/]+)    | /f/{name}  | /f-%2e%2E      | BAD_TARGET
          /(?<a>.+)x(?<b>.+)   | /{b}/{a}   | /1x..%2f2      | BAD_TARGET
          """)
  void aRegexsGroupsAreCutFromThePathAsSent(
      String regex, String rewrite, String target, String expected) {
    Door door = door("regex: '%s', rewrite: '%s'".formatted(regex, rewrite));
    assertThat(sent(door, target)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "/api/v1/A%20b/?q=/api, /A%20b/?q=/api",
    "/api/v1, /",
    "/api/v1/?q, /?q",
    "/API/V1/x, /x",
    "//api//v1//x, /x",
    "/%61pi;a/v1;b/x;c, /x;c",
    "/api%2Fv1%2fx%2Fy, /x%2Fy",
    "/api\\v1\\x, /x",
    "/o/../api/v1/x, /x",
    "/api/v10/x, /api/v10/x",
    "*, *"
  })
  void aPrefixIsStrippedInEverySpelling(String target, String expected) {
    assertThat(sent(door("strip_prefix: /api/v1/"), target)).isEqualTo(expected);
  }

  @Test
  void aCaseSensitiveRouteStripsOnlyItsOwnSpelling() {
    Door door = door("strip_prefix: /Api, case_sensitive: true");
    assertThat(sent(door, "/Api/x")).isEqualTo("/x");
    assertThat(sent(door, "/api/x")).isEqualTo("/api/x");
  }

  @Test
  void noTargetLeavesTheTemplatesFolderOrChangesItsParameter() {
    List<String> pieces =
        List.of("/", "/", "a", "B", ".", "%2e", "%2F", "\\", ";", "%3F", "%25", "%C3", "\351", "?");
    Door pattern = door("path: '/{x}/**', rewrite: '/safe/{x}/{**}'");
    Door regex = door("regex: '/.(?<x>.*).', rewrite: '/safe/{x}'");
    Door strip = door("path: /a/**, strip_prefix: true");
    Random random = new Random(3);
    int rewritten = 0;
    for (int i = 0; i < 20_000; i++) {
      StringBuilder text = new StringBuilder("/");
      random.ints(random.nextInt(9), 0, pieces.size()).forEach(p -> text.append(pieces.get(p)));
      String target = text.toString();
      String byPattern = sent(pattern, target);
      String byRegex = sent(regex, target);
      String stripped = sent(strip, target);
      if (byPattern.startsWith("/")) {
        rewritten++;
        assertThat(RequestTarget.parse(byPattern).path(true))
            .as(target)
            .isEqualTo("/safe" + RequestTarget.parse(target).path(true).replaceFirst("^/$", ""));
      }
      if (byRegex.startsWith("/")) {
        assertThat(RequestTarget.parse(byRegex).forwarded()).as(target).startsWith("/safe");
        assertThat(byRegex.replaceFirst("[^?]*", "")).isEqualTo(target.replaceFirst("[^?]*", ""));
      }
      if (stripped.startsWith("/")) {
        assertThat(("/a" + RequestTarget.parse(stripped).path()).replaceFirst("/$", ""))
            .as(target)
            .isEqualTo(RequestTarget.parse(target).path());
      }
    }
    assertThat(rewritten).isGreaterThan(5000);
  }
}
