package dev.weir.gateway.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Program;
import dev.weir.gateway.kit.Released;
import dev.weir.loader.StableFileReader;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** A policy file that is edited by hand, and through the admin port. */
class FilePolicySourceTest extends SourceFixture {
  private static final int PATIENCE = StableFileReader.PATIENCE_LOOKS + 1;
  private static final String LIMIT = "limits: { all: { rate: 1/h } }\n";

  private Path file;
  private FilePolicySource source;
  private PolicyReloader reloader;

  @BeforeEach
  void nameTheFile() {
    file = folder.resolve("weir.yaml");
  }

  /** Nothing polls, so that each look is the test's own. */
  private void serve(String text) throws Exception {
    Files.writeString(file, text);
    source = new FilePolicySource(file, folder.resolve("state"), clock);
    reloader = closing(PolicyReloader.unwatched(source, env::get, clock, null));
    gateway = reloader.gateway();
  }

  private void look(int times) {
    for (int i = 0; i < times; i++) {
      source.look();
      reloader.refresh();
    }
  }

  private void edit(String text) throws IOException {
    Files.writeString(file, text);
    look(2);
  }

  @Test
  void aBadOrMissingFileLeavesTheLastGoodPolicyServing() throws Exception {
    serve(saying("one"));
    edit("routes: { api: { respnd: 1 } }");
    assertThat(gateway.policyStatus().error()).contains("weir.yaml:1:18", "respond");
    look(1);
    Files.delete(file);
    look(PATIENCE);
    assertThat(said(gateway)).isEqualTo("one");
    assertThat(admin("/readyz").status()).isEqualTo(200);
    assertThat(metric("weir_policy_reloads_total", "result=failure")).isEqualTo(2);
    edit(saying("two"));
    assertThat(said(gateway)).isEqualTo("two");
    assertThat(gateway.policyStatus().error()).isNull();
    assertThat(gateway.policyStatus().version()).isEqualTo(2);
  }

  @Test
  void theDecisionLogSaysWhyAReloadFailedAndWhoChangedThePolicy() throws Exception {
    String logged = "decision_log: decisions.log\n";
    serve(saying("one") + logged);
    edit("lisen: 1\nrouts: {}");
    put(saying("two") + logged);
    gateway.close();
    assertThat(Files.readAllLines(folder.resolve("decisions.log")))
        .satisfiesExactly(
            line -> assertThat(line).contains("rejected", "weir.yaml:1:1: ", "(and 1 more)"),
            line -> assertThat(line).contains("applied"),
            line -> assertThat(line).contains("\"admin\"", "127.0.0.1 changed the policy"));
  }

  @Test
  void aGatewayThatIsStoppingTakesNoChangeAndClaimsNone() throws Exception {
    String slow = "shutdown: { delay: 5min }\n";
    serve(saying("one") + slow);
    FutureTask<Void> stopping =
        new FutureTask<>(
            () -> {
              gateway.shutDown();
              return null;
            });
    Thread thread = new Thread(stopping);
    thread.start();
    closing(thread::join);
    closing(thread::interrupt);
    Await.until("it is stopping", () -> !gateway.isReady());
    assertThat(put(saying("two")).status()).isEqualTo(503);
    assertThat(file).hasContent(saying("one") + slow);
    edit(saying("three"));
    assertThat(history()).containsExactly("1*");
  }

  @Test
  void theCommandsOfTheDocsChangeThePolicyAndKeepItsSecrets() throws Exception {
    String literal = saying("one").replace("\"${ADMIN}\"", "let-me-in");
    serve(literal);
    String script =
        Files.readString(Path.of("../docs/reference/admin-api.md"))
            .split("## Policy\n")[1]
            .split("```(sh)?\n")[1]
            .replace(":9901", ":" + gateway.adminAddress().port())
            .replace("curl ", "curl -q -m20 --noproxy '*' ")
            .replaceFirst("# edit (.*)", "sed -i s/one/two/ $1");
    Program shell =
        Program.run(
            List.of("env", "-C", folder.toString(), "ADMIN_TOKEN=let-me-in", "sh", "-ec", script));
    assertThat(shell.output()).containsPattern("\"version\": ?2");
    assertThat(file).hasContent(literal.replace("one", "two"));
  }

  @Test
  void aFileCaughtHalfWrittenIsNotApplied() throws Exception {
    String whole = saying("one") + "limits: { all: { rate: 1/h } }\n";
    serve(whole);
    ask("GET /");
    Files.writeString(file, saying("one"));
    look(1);
    edit(whole + "# edited");
    assertThat(ask("GET /").status()).isEqualTo(429);
  }

  @Test
  void aWriterThatStallsInPlaceLiftsNoLimit() throws Exception {
    serve(saying("one") + LIMIT);
    ask("GET /");
    Log log = closing(new Log());
    Files.writeString(file, saying("one"));
    look(PATIENCE - 1);
    assertThat(ask("GET /").status()).isEqualTo(429);
    assertThat(log.lines("rewritten in place and has lost limit all")).isNotEmpty();

    Files.writeString(file, LIMIT, StandardOpenOption.APPEND);
    look(PATIENCE);
    assertThat(ask("GET /").status()).isEqualTo(429);
    assertThat(metric("weir_policy_reloads_total")).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "routes: { api: { path: /**, respond: { text: one } }, b: { path: /b } }",
        "routes: { api: { respond: { text: one } } }\nlimits: { all: { rate: 9/h } }",
        "routes: { api: { respond: { text: one } } }\nclients: { from: 'header:X-User' }"
      })
  void aRemovalInPlaceAppliesOnceTheFileHasStayedTheSame(String before) throws Exception {
    serve(whole(before));
    edit(saying("two"));
    assertThat(said(gateway)).isEqualTo("one");
    assertThat(put(saying("three")).status()).as("the edit is not written over").isEqualTo(412);

    look(PATIENCE);
    assertThat(said(gateway)).isEqualTo("two");
    assertThat(metric("weir_policy_reloads_total", "result=success")).isOne();
  }

  @Test
  void aTextThatStopsShortWaitsUnlessItLacksOnlyComments() throws Exception {
    String proxies = "trusted_proxies: [10.0.0.1]\n";
    serve(saying("one") + proxies + "# the end\n");
    edit(saying("one") + proxies);
    edit(saying("one"));
    assertThat(history()).containsExactly("2*", "1");
  }

  @Test
  void aFileThatIsDeletedAndWrittenAnewCountsAsRewrittenInPlace() throws Exception {
    serve(saying("one") + LIMIT);
    Files.move(file, folder.resolve("backup"));
    look(1);
    edit(saying("two"));
    assertThat(said(gateway)).isEqualTo("one");
  }

  @Test
  void aRemovalThatIsRenamedIntoPlaceAppliesAtOnce() throws Exception {
    serve(saying("one") + LIMIT);
    edit(saying("two"));
    Path next = Files.writeString(folder.resolve("next"), saying("two"));
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    look(2);
    assertThat(said(gateway)).isEqualTo("two");
  }

  @Test
  void aConfigMapsSwappedLinkCountsAsARename() throws Exception {
    Files.writeString(Files.createDirectory(folder.resolve("..two")).resolve("p"), saying("two"));
    Files.createDirectory(folder.resolve("..one"));
    Path data = Files.createSymbolicLink(folder.resolve("..data"), Path.of("..one"));
    Files.createSymbolicLink(file, Path.of("..data/p"));
    serve(saying("one") + LIMIT);

    Path next = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of("..two"));
    Files.move(next, data, StandardCopyOption.ATOMIC_MOVE);
    look(2);
    assertThat(said(gateway)).isEqualTo("two");
  }

  @Test
  void aFileThatCannotBeReadForAMomentIsNoFailedReload() throws Exception {
    serve(saying("one"));
    Path aside = Files.move(file, folder.resolve("aside"));
    look(PATIENCE - 1);
    Files.move(aside, file);
    look(PATIENCE);
    assertThat(gateway.policyStatus().error()).isNull();
    assertThat(metric("weir_policy_reloads_total")).isZero();
  }

  @Test
  void theStateFolderOfTheReleasedBuildOpens() throws Exception {
    Released.copyTo(folder);
    Path state = folder.resolve("state");
    gateway =
        closing(
                PolicyReloader.unwatched(
                    new FilePolicySource(file, state, clock), env::get, clock, state))
            .gateway();

    String token = "Bearer eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4ifQ." + "A".repeat(43);
    for (String route : List.of("fixed", "sliding", "bucket", "token")) {
      assertThat(statuses(3, "GET /" + route, "Authorization: " + token))
          .as(route)
          .containsExactly(200, 200, 429);
    }
    assertThat(gateway.engine().learning().get(0).history().values()).contains(120, 60, 30);
    assertThat(history()).containsExactly("2*", "1");
    assertThat(admin("/api/policy/versions/1").body()).contains("first");
  }

  @Test
  void aSwappedLinkIsNoticedAsInAConfigMap() throws Exception {
    for (String version : List.of("one", "two")) {
      Files.writeString(
          Files.createDirectory(folder.resolve(version)).resolve("p"), saying(version));
    }
    Path data = Files.createSymbolicLink(folder.resolve("data"), Path.of("one"));
    follow(new FilePolicySource(Files.createSymbolicLink(file, Path.of("data/p")), folder, clock));
    Files.move(
        Files.createSymbolicLink(folder.resolve("next"), Path.of("two")),
        data,
        StandardCopyOption.ATOMIC_MOVE);
    Await.until("the new policy serves", () -> said(gateway).equals("two"));
  }

  @Test
  void aPutIsStoredBehindTheLinkWithItsPermissionsAndIsLogged() throws Exception {
    Path real = Files.createFile(Files.createDirectory(folder.resolve("etc")).resolve("real"));
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
    Files.createSymbolicLink(file, real);
    serve(saying("one"));
    Message read = admin("/api/policy");
    assertThat(read.body()).isEqualTo(saying("one"));
    assertThat(read.header("Weir-Policy-Writable")).isEqualTo("true");
    assertThat(send("PUT /api/policy", saying("two")).status()).isEqualTo(401);

    String two = saying("two") + "# café\r\n";
    try (Log log = new Log()) {
      Message stored = put(two);
      assertThat(stored.json().get("version").asInt()).isEqualTo(2);
      assertThat(stored.header("ETag")).isEqualTo('"' + PolicyVersion.hashOf(two) + '"');
      assertThat(log.lines("127.0.0.1 changed the policy from version 1 to version 2")).hasSize(1);
    }
    assertThat(said(gateway)).isEqualTo("two");
    assertThat(file).isSymbolicLink();
    assertThat(Files.readString(real)).isEqualTo(two);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
        .isEqualTo("rw-r-----");
    assertThat(real.getParent().toFile().list()).containsExactly("real");
    look(2);
    assertThat(metric("weir_policy_reloads_total", "result=success")).isEqualTo(1);
  }

  @Test
  void aPutLosesToAnotherPutAndToAnEditThatHasNotAppliedYet() throws Exception {
    serve(saying("one"));
    String first = admin("/api/policy").header("ETag");
    assertThat(put(saying("two"), "W/" + first).status()).isEqualTo(200);
    assertThat(put(saying("three"), first).status()).isEqualTo(412);
    assertThat(put(saying("three"), "\"nonsense\"").status()).isEqualTo(412);
    Files.writeString(file, saying("hand"));
    assertThat(put(saying("three")).status()).isEqualTo(412);
    assertThat(file).hasContent(saying("hand"));
  }

  @Test
  void aPutMendsABrokenFileAndKeepsWhatItHeld() throws Exception {
    serve(saying("one"));
    edit("an hour's work: [");
    assertThat(put(saying("two")).status()).isEqualTo(200);
    assertThat(folder.resolve("state/policies/replaced.yaml")).hasContent("an hour's work: [");
    assertThat(gateway.policyStatus().error()).isNull();
  }

  @Test
  void aTextThatHasErrorsOrCannotApplyDoesNotStayStored() throws Exception {
    serve(saying("one"));
    Message bad = put(whole("routes:\n  api: { respnd: 1 }"));
    assertThat(bad.status()).isEqualTo(422);
    JsonNode error = bad.json().at("/errors/0");
    assertThat(List.of(error.get("line").asInt(), error.get("column").asInt()))
        .containsExactly(2, 10);
    assertThat(error.get("cause").asString()).contains("respond");

    Message taken =
        put(
            saying("two")
                .replace("\nlisten: 127.0.0.1:0", "\nlisten: 127.0.0.1:" + backend.port()));
    assertThat(taken.status()).isEqualTo(422);
    assertThat(taken.body()).contains("Address already in use");
    look(2);
    assertThat(file).hasContent(saying("one"));
    assertThat(history()).containsExactly("1*");
    assertThat(said(gateway)).isEqualTo("one");
    assertThat(metric("weir_policy_reloads_total")).isZero();
  }

  @Test
  void whyAPolicyDidNotApplyQuotesNoVariable() throws Exception {
    env.put("PORT", "127.0.0.1:" + backend.port());
    serve(saying("one"));
    edit(saying("two").replace("\nlisten: 127.0.0.1:0", "\nlisten: ${PORT}"));
    assertThat(gateway.policyStatus().error())
        .isEqualTo("cannot listen on ${PORT}: Address already in use");
  }

  @Test
  void aCheckGivesADiffAndChangesNothing() throws Exception {
    serve(saying("one"));
    assertThat(send("POST /api/policy/check", saying("two")).status()).isEqualTo(401);
    JsonNode good = send("POST /api/policy/check", saying("two"), TOKEN).json();
    assertThat(good.get("valid").asBoolean()).isTrue();
    assertThat(good.get("diff").asString())
        .startsWith(
            """
            --- version 1
            +++ proposed
            @@ -1,4 +1,4 @@
            -routes: { api: { respond: { text: one } } }
            +routes: { api: { respond: { text: two } } }
            """);
    assertThat(send("POST /api/policy/check", saying("one"), TOKEN).json().get("diff").asString())
        .isEmpty();
    JsonNode bad = send("POST /api/policy/check", "routes: [", TOKEN).json();
    assertThat(bad.get("errors")).hasSize(1);
    assertThat(bad.get("diff").asString()).contains("+routes: [");
    assertThat(file).hasContent(saying("one"));
  }

  @Test
  void aDiffOfHugeTextsWithNothingInCommonReplacesEveryLine() {
    String diff = PolicyDiff.between("a", "x\n".repeat(200_000), "b", "y\n".repeat(200_000));
    assertThat(diff.lines()).hasSize(400_003);
  }

  @Test
  void aRollbackRewritesTheFileAndTheHistoryOutlivesARestart() throws Exception {
    serve(saying("one"));
    edit(saying("two"));
    put(saying("three"));
    JsonNode first = admin("/api/policy/versions/1").json();
    assertThat(first.get("text").asString()).isEqualTo(saying("one"));
    assertThat(first.get("time").asString()).isEqualTo(START.toString());
    assertThat(first.get("diff").asString()).containsPattern("-.*three.*\n\\+.*one");

    assertThat(rollBack(2).json().get("version").asInt()).isEqualTo(2);
    look(2);
    assertThat(said(gateway)).isEqualTo("two");
    assertThat(history()).containsExactly("3", "2*", "1");
    assertThat(rollBack(9).status()).isEqualTo(404);
    assertThat(admin("/api/policy/versions/x").status()).isEqualTo(404);
    assertThat(send("POST /api/policy/rollback", "{}", TOKEN).status()).isEqualTo(400);

    serve(Files.readString(file));
    put(saying("four"));
    assertThat(history()).containsExactly("4*", "3", "2", "1");
  }

  @Test
  void theHistoryIsBoundedAndReadsItsFirstFormat() throws Exception {
    Path saved = Files.createDirectory(folder.resolve("policies"));
    try (InputStream fixture = getClass().getResourceAsStream("format-1.json")) {
      Files.copy(fixture, saved.resolve("7.json"));
    }
    Files.writeString(saved.resolve("8.json"), "{\"format\": 1, \"vers");
    PolicyFileHistory history = new PolicyFileHistory(saved, clock);
    assertThat(history.version(7).text()).isEqualTo("routes: {}\n");
    for (int i = 0; i < 60; i++) {
      history.serving(PolicyContent.of("# " + i, null));
    }
    assertThat(new PolicyFileHistory(saved, clock).versions())
        .hasSize(PolicyFileHistory.MAX_VERSIONS)
        .first()
        .returns(68L, PolicyVersion::number);
  }

  @Test
  void aReadOnlyFileAndOptionsRefuseChanges() throws Exception {
    serve(saying("one"));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--r--r--"));
    look(1);
    assertThat(put(saying("two")).status()).isEqualTo(409);

    follow(new FixedPolicySource("a pipe", saying("one"), clock));
    assertThat(admin("/api/policy").header("Weir-Policy-Writable")).isEqualTo("false");
    assertThat(put(saying("two")).status()).isEqualTo(409);
    assertThat(rollBack(1).status()).isEqualTo(409);
    assertThat(history()).containsExactly("1*");
  }

  @Test
  void aSecretInTheTextReachesNoAnswerAndOutlivesAnEdit() throws Exception {
    String literal = saying("one").replace("\"${ADMIN}\"", "let-me-in");
    serve(literal);
    String shown = admin("/api/policy").body();
    assertThat(put(shown.replace("one", "two")).status()).isEqualTo(200);
    assertThat(file).hasContent(literal.replace("one", "two"));
    assertThat(
            List.of(
                shown,
                admin("/api/policy/versions/1").body(),
                send("POST /api/policy/check", literal, TOKEN).body()))
        .allSatisfy(body -> assertThat(body).contains("hidden-").doesNotContain("let-me-in"));
    assertThat(put(saying("\"${ADMIN}\"")).status()).isEqualTo(422);
  }
}
