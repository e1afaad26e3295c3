package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.request.Sha256;
import dev.weir.testkit.Etcd;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The commands of docs/guides/fleet.md, against a real etcd that wants a password. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PolicyCommandTest {
  private static final String PASSWORD = "pa55 word";
  private static Etcd etcd;

  private final String prefix = "/" + UUID.randomUUID();
  @TempDir Path folder;

  @BeforeAll
  static void startEtcd() {
    etcd = Etcd.start("--bcrypt-cost=4");
    etcd.requirePassword(PASSWORD);
  }

  @AfterAll
  static void stopEtcd() throws IOException {
    etcd.close();
  }

  private String[] withEtcd(String... args) {
    String dead = "127.0.0.1:" + Ports.free();
    Stream<String> options =
        Stream.of("--etcd", dead + "," + etcd.url(), "--etcd-prefix", prefix, "--etcd-user=root");
    return Stream.concat(Stream.of(args), options).toArray(String[]::new);
  }

  private Run weir(String... args) {
    return Run.weir(new byte[0], Map.of("WEIR_ETCD_PASSWORD", PASSWORD), withEtcd(args));
  }

  private String file(String routes) throws IOException {
    String text = "listen: 127.0.0.1:0\nadmin: false\nroutes: " + routes;
    return Files.writeString(folder.resolve("weir.yaml"), text).toString();
  }

  private String saying(String word) throws IOException {
    return file("{ a: { respond: { text: " + word + " } } }");
  }

  private static JsonNode json(Run run) {
    return JsonMapper.shared().readTree(run.out());
  }

  @Test
  void pushesAreListedAndRolledBack() throws IOException {
    assertThat(weir("policy", "history", "--json").out()).isEqualTo("[]\n");
    assertThat(weir("policy", "push", saying("one"), "--if-version=0").out())
        .matches("Version 1 \\(\\w{12}\\) is now current\n");
    assertThat(weir("policy", "push", saying("one")).out()).contains("already current");
    JsonNode second = json(weir("policy", "push", saying("two"), "--json"));
    assertThat(second.get("hash").asString())
        .isEqualTo(Sha256.hex(Files.readAllBytes(folder.resolve("weir.yaml"))));
    assertThat(second.get("previous").asInt()).isEqualTo(1);
    assertThat(weir("policy", "push", saying("late"), "--if-version=1"))
        .isEqualTo(new Run(1, "", "weir: version 2 is current in etcd, not 1\n"));

    assertThat(weir("policy", "rollback", "1").out()).endsWith("now current, instead of 2\n");
    assertThat(weir("policy", "history").out()).matches("VERSION.*\n2 .*\n1 .*  current\n");
    assertThat(json(weir("policy", "history", "--json")).at("/1/current").asBoolean()).isTrue();
    Run missing = weir("policy", "rollback", "9", "--json");
    assertThat(missing.status()).isEqualTo(1);
    assertThat(json(missing).get("error").asString()).contains("no version 9");
  }

  @Test
  void theCommandsOfTheDocsWorkInTheirOrder() throws IOException {
    String block =
        Files.readString(Path.of("../docs/guides/fleet.md"))
            .split("## Distribute the policy")[1]
            .split("```(sh)?\n")[1];
    Path password = Files.writeString(folder.resolve("password"), PASSWORD);
    String policy = saying("one");
    assertThat(block.lines()).hasSize(4);
    for (String line : block.lines().toList()) {
      String[] args =
          line.replaceAll("^weir | --etcd \\S+", "").replace("weir.yaml", policy).split(" ");
      if (args[0].equals("run")) {
        Server.start(withEtcd("run", "--etcd-password-file=" + password)).close();
      } else {
        assertThat(weir(args).status()).as(line).isZero();
      }
    }
  }

  @Test
  void aPushNeedsAGoodFileButNotTheGatewaysVariables() throws IOException {
    Run bad = weir("policy", "push", file("{ a: { to: \"${BACKEND}\", limitz: {} } }"));
    assertThat(bad.status()).isEqualTo(1);
    assertThat(bad.err()).contains("weir.yaml:3:", "limits").doesNotContain("BACKEND");

    Run good =
        weir(
            "policy",
            "push",
            file(
                """
                { a: { to: "${BACKEND}", fallback: [{ queue: { amqp: "${AMQP}", name: q } }] } }
                store: { redis: "${REDIS}", secret: "${SALT}" }
                jwt: { secret: "${JWT}", issuer: me, audience: shop }
                clients:
                  from: [api_key:X-Key, claim:sub]
                  known: { acme: { api_keys: ["${ACME}"] } }
                  sql: { url: "${DB}", password: "${DB_PASSWORD}", query: select 1 }
                """));
    assertThat(good.out()).as(good.err()).startsWith("Version 1 ");
  }

  @Test
  void aGatewayFollowsAPush() throws Exception {
    Path password = Files.writeString(folder.resolve("password"), PASSWORD + "\r\n");
    assertThat(weir("run").err()).contains("no policy under " + prefix, "weir policy push");
    weir("policy", "push", saying("one"));
    try (Server gateway = Server.start(withEtcd("run", "--etcd-password-file=" + password))) {
      weir("policy", "push", saying("two"));
      gateway.awaitLine("Reloaded etcd: version 2");
      try (InputStream answer = gateway.url().toURL().openStream()) {
        assertThat(answer).hasContent("two");
      }
    }
  }

  @Test
  void aPasswordIsNeverTakenFromTheCommandLineOrRepeated() {
    String url = etcd.url();
    Run wrong =
        Run.weir(
            new byte[0], Map.of("WEIR_ETCD_PASSWORD", "s3cret"), withEtcd("policy", "history"));
    assertThat(wrong.status()).isEqualTo(1);
    assertThat(wrong.err()).contains("refused the password of root").doesNotContain("s3cret");
    assertThat(Run.weir("policy", "history", "--etcd", url).err()).contains("--etcd-user");
    for (Run run :
        List.of(
            Run.weir("policy", "history", "--etcd", url, "--etcd-user", "root:s3cret"),
            Run.weir("policy", "history", "--etcd", url.replace("//", "//root:s3cret@")))) {
      assertThat(run.status()).isEqualTo(2);
      assertThat(run.err()).contains("WEIR_ETCD_PASSWORD").doesNotContain("s3cret");
    }
  }

  @Test
  void badOptionsAreBadUsage() {
    assertThat(
            Stream.of(
                Run.weir("policy"),
                Run.weir("policy", "history"),
                Run.weir("policy", "history", "--etcd", etcd.url() + "/v3"),
                Run.weir("policy", "history", "--etcd", etcd.url(), "--etcd-ca", "ca.pem"),
                Run.weir("policy", "history", "--etcd", etcd.url(), "--etcd-prefix", "a b"),
                Run.weir("run", "weir.yaml", "--etcd", etcd.url())))
        .allSatisfy(run -> assertThat(run.status()).isEqualTo(2));
  }
}
