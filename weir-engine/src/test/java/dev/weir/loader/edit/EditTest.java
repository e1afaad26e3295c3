package dev.weir.loader.edit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What someone who edits a policy through the admin port can see and do. */
class EditTest {
  private static final Map<String, String> ENV =
      Map.of("KEY", "s3cret-env", "OTHER", "s3cret-other", "BACKEND", "http://10.0.0.1");
  private static final String POLICY =
      """
      # The admin token: needed for each change
      # token: s3cret-old
      admin: { token: s3cret-admin }
      store: { redis: ["redis://:s3cret-redis@10.0.0.5:6379"], secret: "${SALT:-s3cret-salt}" }
      jwt:
        issuer: me
        audience: shop
        secret: |
          s3cret-jwt-0123456789-0123456789-0123456789
      clients:
        from: api_key:X-Api-Key
        known:
          acme: { api_keys: [&a 's3cret-acme', "s3cret-\\u0062"] }
        sql: { url: "jdbc:postgresql://db/shop?user=u", password: "${KEY}", query: select 1 }
      upstreams:
        shop: { servers: ["https://10.0.1.1"], tls: { ca: ca.pem } }
      groups:
        paid: { set_headers: { X-Pay: "${KEY}" } }
      routes:
        token:
          path: /token
          to: shop
          set_headers: { Authorization: Bearer s3cret-header, X-Note: hello }
        pay: { path: /pay, group: paid, to: "http://10.0.2.1" }
        plain:
          path: /plain
          to: ${BACKEND}
          limits: { all: { rate: "${RATE:-5/s}" } }
          fallback: [{ queue: { amqp: "amqp://weir:s3cret-amqp@mq", name: q } }]
        hello: { path: /hello, respond: { text: hi } }
      """;

  private final SecretMasker masks = new SecretMasker();
  private final String shown = masks.shown(POLICY);

  private LoadedPolicy load(String edited) throws PolicyException {
    return PolicyLoader.loadEdit(
        edited, new SecretLeakCheck(POLICY, masks, ENV::get), "w", ENV::get);
  }

  private String maskAfter(String text) {
    int at = shown.indexOf("hidden-", shown.indexOf(text));
    return shown.substring(at, at + 19);
  }

  @Test
  void everySecretIsMaskedAndNothingElse() {
    assertThat(shown)
        .doesNotContain("s3cret")
        .contains("needed for each change", "@10.0.0.5:6379", "${SALT:-hidden-", "\"${KEY}\"")
        .contains("X-Note: hello", "path: /token", "amqp://weir:hidden-")
        .hasLineCount((int) POLICY.lines().count());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFF# \uD83D\uDE00\u200B\r\nadmin:\u00A0{ token: s3cret }\r\n",
        "{\"store\":{\"redis\":\"redis:\\/\\/:s3cret@db\"},\"admin\":{\"token\":\"s3cret\"}}",
        "x: &t s3cret\nadmin: { token: *t }",
        "admin:\n  token: !!str >-\n    s3cret\n    s3cret\n",
        "clients: { sql: { url: 'jdbc:postgresql://db/x?user=u&password=s3cret&a=b' } }",
        "tracing: { headers: { x-honeycomb-team: s3cret } }",
        "api_keys:\n  # - s3cret\n  - s3cret\n\n  # until May\n  #- 's3cret' # old\nb: c",
        "a: b\r\n# acme:\r\n#   api_keys:\r\n#     - s3cret\r\n",
        "routes: { a: { headers: { X-Secret: { regex: s3cret } } } }",
        "a: b # api_keys: [s3cret, s3cret]\n# was redis://u:s3cret@db\n# \"password\": \"s3cret\"",
      })
  void aSecretIsMaskedHoweverItIsWrittenAndComesBackExactly(String text) {
    SecretMasker.MaskedText masked = masks.mask(text);
    assertThat(masked.text).doesNotContain("s3cret");
    assertThat(masked.reveal(masked.text)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "text: hi | text: hi",
        "text: hi | text: $${OTHER}x",
        "5/s | 9/s",
        "'respond: { text: hi }' | 'to: \"${BACKEND}\"'",
        "'[\"https://10.0.1.1\"]' | '[{ url: \"https://10.0.1.1\", weight: 2 }]'",
        "'upstreams:' | 'upstreams:\n  b: { servers: \"https://b\", tls: { ca: ca.pem } }'",
        "'admin: {' | '# admin: {'",
        "'path: /token' | 'path: /t\n    breaker: {}'",
      })
  void anOrdinaryEditKeepsTheSecrets(String from, String to) throws PolicyException {
    String quoted = to.replace("$${OTHER}x", "\"$${OTHER}\"");
    assertThat(load(shown.replace(from, quoted)).text()).isEqualTo(POLICY.replace(from, quoted));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "text: hi | 'text: \"${OTHER}\"' | reference",
        "text: hi | 'text: \"${UNSET}\"' | reference",
        "text: hi | 'text: \"\\x24{OTHER}\"' | reference",
        "text: hi | 'text: \"${KEY}\"' | reference",
        "text: hi | 'text: \"${BACKEND}\"' | reference",
        "'paid: { set_headers' | 'paid: { response_headers' | reference",
        "text: hi | text: *a | masked secret",
        "10.0.0.5:6379 | 10.9.9.9:6379 | masked secret",
        "'6379\"]' | '6379\", \"redis://10.9.9.9\"]' | where store.redis is sent",
        "10.0.1.1 | 10.9.9.9 | where routes.token.set_headers.Authorization is sent",
        "to: shop | 'to: { shop: 9, \"http://10.9.9.9\": 1 }' | is sent",
        "to: shop | 'to: shop\n    fallback: { to: \"http://10.9.9.9\" }' | is sent",
        "'ca: ca.pem }' | 'ca: ca.pem }, dns: { servers: 10.9.9.9 }' | is sent",
        "10.0.2.1 | 10.9.9.9 | where groups.paid.set_headers.X-Pay is sent",
        "'respond: { text: hi }' | 'group: paid, to: shop' | X-Pay is sent",
        "//db/shop | //other/shop | where clients.sql.password is sent",
        "select 1 | select 2 | where clients.sql.password is sent",
        "?user=u | ?sslkey=client.key | new file",
        "'routes:' | 'state_dir: saved\nroutes:' | new file",
        "'routes:' | 'listen: { address: 1, tls: { cert: ca.pem, key: k } }\nroutes:' | new file",
      })
  void anEditThatWouldRevealSomethingIsRefused(String from, String to, String cause) {
    assertThatThrownBy(() -> load(shown.replace(from, to)))
        .hasMessageContaining(cause)
        .hasMessageNotContainingAny("s3cret", "is not set");
  }

  @ParameterizedTest
  @ValueSource(strings = {"# MASK\n", "MASK: 1\n", "response_headers: { MASK: x }\n"})
  void aMaskCannotBePutWhereItsSecretWouldShow(String line) {
    assertThatThrownBy(() -> load(line.replace("MASK", maskAfter("admin: {")) + shown))
        .hasMessageContaining("might be shown")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aNewFileIsRefusedAlikeWhetherOrNotItExists(@TempDir Path folder) throws IOException {
    for (Path file : List.of(Files.createFile(folder.resolve("a")), folder.resolve("b"))) {
      String edited = shown.replaceFirst("secret: \\|\n.*", "public_key: " + file);
      assertThatThrownBy(() -> load(edited))
          .hasMessage(
              "w:8:15: public_key: the admin port cannot name a new file;"
                  + " make this change in the file, or with a push");
    }
  }

  @Test
  void aHistoryToLearnFromIsAFileLikeAnyOther() {
    String limit = "l: { rate: 5/s, learn: { min: 1, max: 9, history: a.csv } }";
    assertThatThrownBy(() -> load("routes: { r: { limits: { " + limit + " } } }"))
        .hasMessageContaining("history: the admin port cannot name a new file");
  }

  @Test
  void aMaskedTextIsNoPolicyToRun() {
    assertThatThrownBy(() -> PolicyLoader.load(shown, "w", ENV::get))
        .hasMessageStartingWith("w:3:17: this is a mask");
  }
}
