package dev.weir.cli;

import static dev.weir.cli.Run.weir;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class ReplayCommandTest {
  private static final String POST =
      "192.0.2.1 - - [29/Jan/2025:10:00:13 +0000] \"POST //xmlrpc.php HTTP/1.1\" 200 5\n";
  private static final String LOG = POST.repeat(5) + POST.replace("POST", "GET") + "junk\n";

  @TempDir Path folder;
  private String policy;

  @BeforeEach
  void writePolicy() throws IOException {
    policy =
        file(
            "weir.yaml",
            """
            routes:
              xmlrpc:
                path: /xmlrpc.php
                methods: [POST]
                limits:
                  per-ip: { per: ip, rate: 2/min }
                  open: { in_flight: 1 }
            """
                .getBytes(UTF_8));
  }

  @Test
  void rulesAboutAddressesAreReplayedAndAuthIsNamedAsLeftOut() throws IOException {
    String rules =
        """
    jwt: { secret: 0123456789abcdef0123456789abcdef, issuer: any, audience: any }
    routes:
      posts: { methods: [POST], deny: { ips: [192.0.2.0/24] } }
      rest: { auth: jwt }
    """;

    Run run =
        Run.weir(
            "replay",
            file("rules.yaml", rules.getBytes(UTF_8)),
            file("a.log", LOG.getBytes(UTF_8)));

    assertThat(run.out()).containsPattern("posts +0 +0 +5").containsPattern("rest +1 +0 +0");
    assertThat(run.out() + run.err()).contains("a log holds no credentials");
  }

  private String file(String name, byte[] bytes) throws IOException {
    return Files.write(folder.resolve(name), bytes).toString();
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @Test
  void theReportShowsRoutesLimitsCallersSkippedLinesAndNotes() {
    assertThat(weir(LOG.getBytes(UTF_8), Map.of(), "replay", policy, "-"))
        .isEqualTo(
            new Run(
                0,
                """
                7 lines, from 2025-01-29T10:00:13Z to 2025-01-29T10:00:13Z
                  allowed   2  28.6%
                  refused   3  42.9%
                  unrouted  1  14.3%
                  skipped   1  14.3%

                Route     allowed  delayed  refused
                  xmlrpc        2        0        3  60.0%

                Limit            allowed  delayed  refused
                  xmlrpc/per-ip        2        0        3  60.0%

                Most refused  by             times
                  192.0.2.1   xmlrpc/per-ip      3

                Skipped 1: not in a log format that Weir knows
                  stdin:7: junk

                Notes
                  - limit xmlrpc/open is left out: the log lacks how long each request took, \
                which in_flight needs
                """,
                ""));
  }

  @Test
  void jsonCountsPlainGzippedAndEmptyFilesTogether() throws IOException {
    String plain = file("access.log", LOG.getBytes(UTF_8));
    Run run =
        weir("replay", policy, plain, file("old", gzip(POST)), file("new", new byte[0]), "--json");
    JsonNode report = new JsonMapper().readTree(run.out());
    assertThat(run.status()).isZero();
    assertThat(new String[] {"lines", "allowed", "refused", "unrouted", "skipped"})
        .extracting(name -> report.get(name).asInt())
        .containsExactly(8, 2, 4, 1, 1);
    assertThat(report.get("limits").get("xmlrpc/per-ip").get("refused").asInt()).isEqualTo(4);
  }

  @Test
  void aTruncatedGzipIsReportedAsFarAsItGoesAndFails() throws IOException {
    byte[] whole = gzip(LOG);
    Run run = weir("replay", policy, file("a.gz", Arrays.copyOf(whole, whole.length - 4)));
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).startsWith("7 lines");
    assertThat(run.err()).contains("a.gz: cannot be read past line 7: the gzip data is truncated");
  }

  @Test
  void whatIsNoLogEndsWithItsCause() throws IOException {
    String log = file("a.log", LOG.getBytes(UTF_8));
    Map.of(
            policy,
            "no line is in a log format that Weir knows",
            folder + "/absent.log",
            "there is no such file",
            folder.toString(),
            "cannot be read",
            log,
            "given twice")
        .forEach(
            (name, cause) -> {
              Run run = weir("replay", policy, log, name, "--json");
              assertThat(run.status()).isEqualTo(1);
              assertThat(run.out()).isEmpty();
              assertThat(run.err()).startsWith(name + ": ").contains(cause);
            });
  }

  private String oldPolicy() throws IOException {
    return file("old.yaml", "routes: { xmlrpc: { path: /**, methods: [POST] } }".getBytes(UTF_8));
  }

  @Test
  void aComparisonReadsStandardInputOnceAndNamesBothPolicies() throws IOException {
    Run run = weir(LOG.getBytes(UTF_8), Map.of(), "replay", policy, "-", "--against", oldPolicy());
    assertThat(run.out().replace(folder + "/", "").replaceAll("(?<=\\S) +", " "))
        .startsWith("Under weir.yaml: 7 lines")
        .contains(
            """
            Going from old.yaml to weir.yaml
              - gained: 0 requests that weir.yaml allows and old.yaml does not; 0 clients better off
              - lost: 3 requests that old.yaml allows and weir.yaml does not; 1 client worse off

            Lines old.yaml weir.yaml change
              allowed 5 2 -3
              refused 0 3 +3
              unrouted 1 1 0
              skipped 1 1 0

            Allowed on route old.yaml weir.yaml gained lost
              xmlrpc 5 2 0 3

            Who loses gained lost net
              192.0.2.1 0 3 -3
            """);
  }

  @Test
  void jsonAComparisonAndAPageGoTogetherAndAnEarlierPageIsReplaced() throws IOException {
    String log = file("a.log", LOG.getBytes(UTF_8));
    String page = file("page", "<!DOCTYPE html>earlier".getBytes(UTF_8));
    Run run = weir("replay", policy, log, "--against", oldPolicy(), "--html", page, "--json");
    JsonNode report = new JsonMapper().readTree(run.out());
    assertThat(new String[] {"/refused", "/against/refused", "/change/routes/xmlrpc/lost"})
        .extracting(name -> report.at(name).asInt())
        .containsExactly(3, 0, 3);
    assertThat(report.at("/change/from_policy").asString()).endsWith("old.yaml");
    assertThat(report.at("/change/losers/0/caller").asString()).isEqualTo("192.0.2.1");
    assertThat(Path.of(page)).content(UTF_8).contains("<svg").doesNotContain("earlier");
  }

  @Test
  void aPageIsNeverWrittenOverAnInputOrAnotherLog() throws IOException {
    String log = file("a.log", LOG.getBytes(UTF_8));
    String other = file("b.log", LOG.getBytes(UTF_8));
    String old = oldPolicy();
    Path link = Files.createSymbolicLink(folder.resolve("link.html"), Path.of(log));
    Map.of(
            policy,
            "it is an input",
            old,
            "it is an input",
            link.toString(),
            "it is an input",
            other,
            "it exists and is not HTML",
            folder.toString(),
            "it is a folder",
            folder + "/absent/page.html",
            "there is no folder")
        .forEach(
            (page, cause) -> {
              Run run = weir("replay", policy, log, "--against", old, "--html", page);
              assertThat(run.status()).isEqualTo(1);
              assertThat(run.out()).isEmpty();
              assertThat(run.err()).startsWith(page + ": cannot be written: " + cause);
            });
    assertThat(new String[] {log, other})
        .allSatisfy(name -> assertThat(Path.of(name)).hasContent(LOG));
  }

  @Test
  void aWriteThatFailsAtTheEndLeavesTheTextReportAndAClearError() {
    String page = folder + "/" + "x".repeat(300) + ".html";
    Run run = weir(LOG.getBytes(UTF_8), Map.of(), "replay", policy, "-", "--html", page);
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).startsWith("7 lines");
    assertThat(run.err()).startsWith(page + ": cannot be written: ").hasLineCount(1);
  }

  @Test
  void aLogMustBeNamed() {
    assertThat(weir("replay", policy).status()).isEqualTo(2);
  }
}
