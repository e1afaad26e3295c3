package dev.weir.gateway;

import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Bodies from files, fallbacks for some failures alone, and ACME challenges. */
class ServedFilesTest extends GatewayFixture {
  private static final String CHALLENGES = "GET /.well-known/acme-challenge/";

  @TempDir Path folder;

  @Test
  void aFileIsTheBodyOfAnyFixedResponseByteForByte() throws Exception {
    Path page =
        Files.write(folder.resolve("page.html"), new byte[] {'{', 'i', 'p', '}', (byte) 0xff});
    start(
        """
        routes:
          own: { path: /own, respond: { file: PAGE }, limits: { l: { rate: 1/h } }, refusal: { file: PAGE } }
          closed: { path: /closed, maintenance: { file: PAGE } }
          off: { path: /off, enabled: false, fallback: { respond: { status: 502, file: PAGE } } }
        """
            .replace("PAGE", page.toString()));
    List<Message> responses =
        Stream.of("own", "own", "closed", "off").map(path -> ask("GET /" + path)).toList();
    assertThat(responses).extracting(Message::status).containsExactly(200, 429, 503, 502);
    assertThat(responses).extracting(Message::body).containsOnly("{ip}ÿ");
    assertThat(responses)
        .extracting(each -> each.header("Content-Type"))
        .containsOnly("text/html; charset=utf-8");
  }

  @Test
  void aFallbackAnswersOnlyTheFailuresThatItsOnNames() throws Exception {
    backend.answering(request -> response(Integer.parseInt(request.target().substring(1)), "own"));
    start(
        """
        routes:
          api:
            to: BACKEND
            fallback:
              - { on: [502, 504], respond: { text: gateway } }
              - { on: 503, respond: { text: busy } }
          off: { path: /off, enabled: false, fallback: { on: 502, respond: { text: gateway } } }
        """);
    assertThat(Stream.of(500, 504, 503).map(status -> ask("GET /" + status).body()))
        .containsExactly("own", "gateway", "busy");
    assertThat(ask("GET /off").status()).isEqualTo(503);
  }

  @Test
  void aChallengeIsServedBeforeAnyRuleAndNothingElseIs() throws Exception {
    start(
        "acme_challenges: "
            + folder
            + "\ndeny: { ips: [127.0.0.1] }\nmaintenance: true\nroutes: { all: { redirect: 'https://{host}{uri}' } }");
    Path challenges = Files.createDirectories(folder.resolve(".well-known/acme-challenge"));
    Files.writeString(challenges.resolve("to-K_en"), "proof");
    Files.createSymbolicLink(
        challenges.resolve("link"), Files.writeString(folder.resolve("private"), "private"));
    Files.createDirectory(challenges.resolve("folder"));
    Files.writeString(challenges.resolve("large"), "x".repeat(9000));
    assertThat(ask(CHALLENGES + "to-K_en").body()).isEqualTo("proof");
    for (String name :
        List.of("", "none", "link", "folder", "large", "../../private", "..%2f..%2fprivate")) {
      assertThat(ask(CHALLENGES + name).status()).as(name).isEqualTo(404);
    }
    assertThat(ask("GET /private").status()).isIn(403, 503);
  }
}
