package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class CheckCommandTest {
  private static final String BAD = "lisen: 80\nlimits: { a: { rate: 100 } }\n";

  @TempDir private Path folder;

  private String write(String text) throws IOException {
    return Files.writeString(folder.resolve("weir.yaml"), text).toString();
  }

  @Test
  void aGoodPolicyIsSummedUpInOneLine() throws IOException {
    String file =
        write(
            """
        limits: { all: { rate: 1/s } }
        routes:
          a: { path: /a, to: "${URL}", breaker: true, limits: { own: { rate: 1/s } } }
          b: { path: /b, to: "${URL}" }
        """);
    assertThat(Run.weir(new byte[0], Map.of("URL", "http://a:1"), "check", file))
        .isEqualTo(new Run(0, file + " is valid: 2 routes, 2 limits, 1 breaker, 1 upstream\n", ""));
  }

  @Test
  void aMissingCertificateIsAnErrorAtItsLineForCheckAndRun() throws IOException {
    String file =
        write("routes: { a: { to: 'http://a' } }\nlisten: { address: 0, tls: { cert: a.pem } }");
    Run failed = new Run(1, "", file + ":2:36: cert: 'a.pem' does not exist\n");

    assertThat(Run.weir("check", file)).isEqualTo(failed);
    assertThat(Run.weir("run", file)).isEqualTo(failed);
    assertThat(Run.weir("check", "--json", file).out()).contains("\"valid\":false", "a.pem");
  }

  @Test
  void aWarningIsPrintedAndDoesNotFail() throws IOException {
    String file = write("listen: 80");
    Run run = Run.weir("check", file);
    assertThat(run.status()).isZero();
    assertThat(run.out()).endsWith("; 1 warning\n");
    assertThat(run.err()).startsWith(file + ":1:1: warning: there are no routes");
  }

  @Test
  void aBadPolicyFailsWithEveryError() throws IOException {
    String file = write(BAD);
    Run run = Run.weir("check", file);
    assertThat(run.status()).isOne();
    assertThat(run.out()).isEmpty();
    assertThat(run.err().lines())
        .containsExactly(
            file + ":1:1: unknown key 'lisen' in the top level; did you mean 'listen'?",
            file + ":2:22: rate: '100' has no period; write 100/s or 100/min");
  }

  @Test
  void jsonHasTheErrorsAndNothingElseIsPrinted() throws IOException {
    Run run = Run.weir("check", write(BAD), "--json");
    JsonNode result = new JsonMapper().readTree(run.out());
    assertThat(run.status()).isOne();
    assertThat(run.err()).isEmpty();
    assertThat(result.get("valid").asBoolean()).isFalse();
    assertThat(result.get("errors")).hasSize(2);
    assertThat(result.at("/errors/1/line").asInt()).isEqualTo(2);
    assertThat(result.at("/errors/1/column").asInt()).isEqualTo(22);
  }

  @Test
  void jsonHasTheWarningsOfAGoodPolicy() throws IOException {
    Run run = Run.weir("check", write("listen: 80"), "--json");
    JsonNode result = new JsonMapper().readTree(run.out());
    assertThat(run.status()).isZero();
    assertThat(result.get("valid").asBoolean()).isTrue();
    assertThat(result.at("/warnings/0/cause").asString()).startsWith("there are no routes");
  }

  @Test
  void aMissingFileIsBadInputAndAMissingArgumentIsBadUsage() {
    assertThat(Run.weir("check", folder.resolve("none").toString()).status()).isOne();
    assertThat(Run.weir("check").status()).isEqualTo(2);
  }

  @Test
  void schemaPrintsOneJsonValue() {
    Run run = Run.weir("schema");
    assertThat(run.status()).isZero();
    assertThat(new JsonMapper().readTree(run.out()).at("/$defs/limit/properties").has("rate"))
        .isTrue();
  }
}
