package dev.weir.etcd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Released;
import dev.weir.gateway.kit.Wire;
import dev.weir.gateway.source.PolicyRejectedException;
import dev.weir.gateway.source.PolicyVersion;
import dev.weir.gateway.source.SourceFixture;
import dev.weir.gateway.source.StoredPolicies;
import dev.weir.gateway.source.StoredPolicySource;
import dev.weir.gateway.tls.JdkTlsContext;
import dev.weir.plugin.policy.PolicyStoreSettings;
import dev.weir.policy.TlsSettings;
import dev.weir.testkit.Await;
import dev.weir.testkit.Etcd;
import dev.weir.time.Clock;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Gateways that follow a real etcd. Each test has a prefix of its own. */
class EtcdPolicyStoreTest extends SourceFixture {
  /** Longer than a test waits, so that only a watch can bring a change. */
  private static final Duration PATIENT = Duration.ofMinutes(2);

  private static final Duration HASTY = Duration.ofSeconds(1);
  private static Etcd etcd;

  private final String prefix = "/" + UUID.randomUUID();
  private final List<Gateway> fleet = new ArrayList<>();

  @BeforeAll
  static void startEtcd() {
    etcd = Etcd.start();
  }

  @AfterAll
  static void stopEtcd() throws IOException {
    etcd.close();
  }

  private PolicyStoreSettings at(Duration timeout, String... urls) {
    return new PolicyStoreSettings(
        Stream.of(urls).map(URI::create).toList(), prefix, null, null, timeout);
  }

  private StoredPolicySource source(PolicyStoreSettings settings, Path stateDir)
      throws IOException {
    return new StoredPolicySource(
        new StoredPolicies(settings, clock), settings.endpoints(), stateDir, clock);
  }

  private StoredPolicies policies() throws IOException {
    return new StoredPolicies(at(PATIENT, etcd.url()), clock);
  }

  private long push(String word) {
    try {
      return policies().push(saying(word), null).to().number();
    } catch (IOException | PolicyRejectedException e) {
      throw new AssertionError(e);
    }
  }

  private void join(int count, PolicyStoreSettings settings) throws Exception {
    for (int i = 0; i < count; i++) {
      fleet.add(follow(source(settings, folder.resolve("node" + i))));
    }
  }

  private void awaitFleet(String word, long version) {
    for (Gateway node : fleet) {
      Await.until(
          "version " + version + " says " + word,
          () -> said(node).equals(word) && node.policyStatus().version() == version);
    }
  }

  /** Asks every gateway without a pause; closing it fails unless every request was answered. */
  private AutoCloseable traffic() {
    AtomicBoolean stop = new AtomicBoolean();
    List<Wire> callers =
        fleet.stream().map(node -> closing(Wire.to(node.addresses().get(0).port()))).toList();
    CompletableFuture<?> load =
        CompletableFuture.runAsync(
            () -> {
              do {
                callers.forEach(caller -> assertThat(caller.ask("GET /").status()).isEqualTo(200));
              } while (!stop.get());
            },
            task -> new Thread(task).start());
    return () -> {
      stop.set(true);
      load.join();
    };
  }

  @Test
  void threeGatewaysFollowPushesARaceAndARollbackWithNoRequestDropped() throws Exception {
    push("one");
    join(3, at(PATIENT, etcd.url()));
    try (AutoCloseable traffic = traffic()) {
      awaitFleet("two", push("two"));
      assertThat(push("two")).isEqualTo(2);

      // A push reads the time between reading the pointer and moving it, so both have read it.
      CountDownLatch bothHaveRead = new CountDownLatch(2);
      StoredPolicies racing = new StoredPolicies(at(PATIENT, etcd.url()), meetingAt(bothHaveRead));
      ExecutorService racers = Executors.newFixedThreadPool(2);
      var left = racers.submit(() -> racing.push(saying("left"), null).to().number());
      var right = racers.submit(() -> racing.push(saying("right"), null).to().number());
      racers.shutdown();
      assertThat(List.of(left.get(), right.get())).containsExactlyInAnyOrder(3L, 4L);
      assertThat(policies().version(left.get()).text()).isEqualTo(saying("left"));
      awaitFleet(left.get() == 4 ? "left" : "right", 4);

      policies().rollBack(1);
      awaitFleet("one", 1);
      assertThat(history()).containsExactly("4", "3", "2", "1*");
      assertThat(push("five")).isEqualTo(5);
      awaitFleet("five", 5);
    }
  }

  private Clock meetingAt(CountDownLatch others) {
    return new Clock() {
      @Override
      public long nanos() {
        others.countDown();
        Await.until("the other push has read the pointer", () -> others.getCount() == 0);
        return clock.nanos();
      }

      @Override
      public long epochMillisAt(long nanos) {
        return clock.epochMillisAt(nanos);
      }
    };
  }

  /** As in APISIX 8682 and 13721. */
  @Test
  void twoEditsAndACompactionBehindAStalledLinkBothArrive() throws Exception {
    EtcdRelay link = closing(new EtcdRelay(etcd.port()));
    push("one");
    join(3, at(Duration.ofSeconds(2), link.url()));
    try (AutoCloseable traffic = traffic()) {
      link.stall();
      push("two");
      policies().push(saying("two") + "response_headers: { X-Edit: second }", null);
      etcd.put(prefix + "-other", "moves the revision on");
      etcd.compact();
      Await.until("it is missed", () -> gateway.policyStatus().source().endsWith("(away)"));
      awaitFleet("one", 1);
      assertThat(admin("/readyz").status()).isEqualTo(200);
      link.resume();
      awaitFleet("two", 3);
      assertThat(ask("GET /").header("X-Edit")).isEqualTo("second");
    }
  }

  @Test
  void theHistoryAndTheLastGoodPolicyOfTheReleasedBuildOpen() throws Exception {
    Released.copyTo(folder);
    follow(source(at(PATIENT, etcd.url()), folder));
    assertThat(said(gateway)).as("etcd holds nothing yet").isEqualTo("two");

    for (String key :
        List.of(
            "texts/0000000001",
            "texts/0000000002",
            "versions/0000000001",
            "versions/0000000002",
            "current")) {
      etcd.put(prefix + "/" + key, Files.readString(Released.file("etcd/" + key)));
    }
    assertThat(history()).containsExactly("2*", "1");
    policies().rollBack(1);
    Await.until("the first version serves", () -> said(gateway).equals("one"));
    assertThat(push("three")).isEqualTo(3);
  }

  @Test
  void anEtcdWhoseJsonGatewayIsOffIsNamedAsTheCause() throws Exception {
    Etcd grpcOnly = closing(Etcd.start("--enable-grpc-gateway=false"));
    assertThatThrownBy(() -> new StoredPolicies(at(PATIENT, grpcOnly.url()), clock).current())
        .hasMessageContainingAll("JSON gateway is off", "enable-grpc-gateway");
  }

  @Test
  void aWatchFromACompactedRevisionEndsAtOnce() throws Exception {
    push("one");
    EtcdClient client = new EtcdClient(at(Duration.ofDays(1), etcd.url()));
    long old = new EtcdPolicyStore(client).get(prefix + "/current").revision();
    etcd.put(prefix + "-other", "a");
    etcd.put(prefix + "-other", "b");
    etcd.compact();
    assertTimeoutPreemptively(PATIENT, () -> client.awaitChange(prefix + "/current", old));
  }

  @Test
  void aPutOnOneGatewayReachesTheOthersUnlessItCannotApply() throws Exception {
    push("one");
    join(2, at(PATIENT, etcd.url()));
    String first = admin("/api/policy").header("ETag");
    assertThat(put(saying("two")).status()).isEqualTo(200);
    awaitFleet("two", 2);
    assertThat(put(saying("late"), first).status()).isEqualTo(412);

    String taken = "\nlisten: 127.0.0.1:" + backend.port();
    assertThat(put(saying("no").replace("\nlisten: 127.0.0.1:0", taken)).status()).isEqualTo(422);
    assertThat(put(saying("big") + "#".repeat(StoredPolicies.MAX_BYTES)).body()).contains("1MB");
    assertThat(policies().current()).isEqualTo(2);
    assertThat(history()).containsExactly("2*", "1");
    assertThat(rollBack(1).status()).isEqualTo(200);
    awaitFleet("one", 1);
    awaitFleet("big", policies().push(largest(), null).to().number());
  }

  private String largest() {
    return saying("big") + "#".repeat(StoredPolicies.MAX_BYTES - saying("big").length());
  }

  @Test
  void aVersionThatThisGatewayRefusesIsNotWrittenOverAndDoesNotStopARestart() throws Exception {
    push("one");
    join(1, at(PATIENT, etcd.url()));
    push("\"${ELSEWHERE}\"");
    Await.until("it is refused", () -> gateway.policyStatus().error() != null);
    assertThat(put(saying("three")).status()).isEqualTo(412);
    join(1, at(PATIENT, etcd.url()));
    assertThat(gateway.policyStatus().error()).contains("ELSEWHERE is not set");
    awaitFleet("one", 1);
  }

  @Test
  void theFirstFormatIsReadAndWrittenAndItsHashIsVerified() throws Exception {
    String entry = "{\"format\":1,\"version\":%d,\"hash\":\"%s\",\"time\":\"2026-03-02T10:00:00Z\"";
    String seven = entry.formatted(7, PolicyVersion.hashOf(saying("seven")));
    etcd.put(prefix + "/texts/0000000007", saying("seven"));
    etcd.put(prefix + "/versions/0000000007", seven + "}");
    etcd.put(prefix + "/current", seven + ",\"latest\":8}");
    join(1, at(PATIENT, etcd.url()));
    awaitFleet("seven", 7);

    awaitFleet("nine", push("nine"));
    String nine = entry.formatted(9, PolicyVersion.hashOf(saying("nine")));
    assertThat(etcd.get(prefix + "/texts/0000000009")).isEqualTo(saying("nine"));
    assertThat(etcd.get(prefix + "/versions/0000000009")).isEqualTo(nine + "}");
    assertThat(etcd.get(prefix + "/current")).isEqualTo(nine + ",\"latest\":9}");

    etcd.put(prefix + "/texts/0000000007", saying("altered"));
    assertThatThrownBy(() -> policies().rollBack(7)).hasMessageContaining("does not match");
    etcd.put(prefix + "/current", seven + ",\"latest\":9}");
    awaitError("does not match its SHA-256");
    etcd.put(prefix + "/current", "{\"format\":2}");
    awaitError("needs a newer Weir");
    assertThatThrownBy(() -> push("ten")).hasMessageContaining("needs a newer Weir");
    etcd.put(prefix + "/current", "not JSON");
    awaitError("is damaged");
    awaitFleet("nine", 9);
    assertThat(push("ten")).isEqualTo(10);
    awaitFleet("ten", 10);
  }

  private void awaitError(String text) {
    Await.until(text, () -> String.valueOf(gateway.policyStatus().error()).contains(text));
  }

  @Test
  void theHistoryIsBoundedButKeepsTheVersionThatWasCurrent() throws Exception {
    StoredPolicies policies = policies();
    for (int i = 1; i <= StoredPolicies.MAX_VERSIONS; i++) {
      policies.push("# " + i, null);
    }
    policies.rollBack(1);
    policies.push("# next", null);
    assertThat(policies.version(1).text()).isEqualTo("# 1");
    policies.push("# last", null);
    assertThat(policies.versions()).hasSize(StoredPolicies.MAX_VERSIONS);
    assertThat(etcd.get(prefix + "/texts/0000000002")).isEmpty();
  }

  @Test
  void aGatewayRestartsFromItsCopyWhileEtcdIsAwayAndLogsInAgainAfterwards() throws Exception {
    Etcd own = closing(Etcd.start("--bcrypt-cost=4"));
    own.requirePassword("pa55word");
    PolicyStoreSettings.Login login = new PolicyStoreSettings.Login("root", "pa55word");
    List<URI> urls = List.of(URI.create(own.url()));
    PolicyStoreSettings settings = new PolicyStoreSettings(urls, prefix, login, null, PATIENT);
    StoredPolicies policies = new StoredPolicies(settings, clock);
    try (Log log = new Log()) {
      policies.push(saying("one"), null);
      join(1, settings);
      List<String> told = new CopyOnWriteArrayList<>();
      gateway.events().listen(event -> told.add(event.kind().label() + " " + event.effect()));
      assertThat(metric("weir_etcd_up")).isEqualTo(1);
      own.kill();
      assertThatThrownBy(() -> follow(source(settings, folder.resolve("new"))))
          .hasMessage("cannot reach etcd at " + own.url() + " (no connection)");
      join(1, settings);
      awaitFleet("one", 1);
      assertThat(put(saying("two")).status()).isEqualTo(503);
      assertThat(admin("/metrics").body()).contains("\nweir_etcd_up 0");
      Await.until("the first gateway misses etcd", () -> !told.isEmpty());
      own.restart();
      policies.push(saying("two"), null);
      awaitFleet("two", 2);
      assertThat(metric("weir_etcd_up")).isEqualTo(1);
      assertThat(told).containsExactly("etcd away", "etcd up", "reload applied");
      assertThat(log.lines("pa55word")).isEmpty();
    }
  }

  @Test
  void aFleetOutlivesTheMemberThatItWatches() throws Exception {
    List<Etcd> members = Etcd.startCluster(3);
    members.forEach(this::closing);
    String[] urls = members.stream().map(Etcd::url).toArray(String[]::new);
    new StoredPolicies(at(PATIENT, urls), clock).push(saying("one"), null);
    join(1, at(Duration.ofSeconds(5), urls));
    members.get(0).kill();
    StoredPolicies policies = new StoredPolicies(at(HASTY, urls), clock);
    Await.until(
        "the others have a leader",
        () -> {
          try {
            return policies.push(saying("two"), null) != null;
          } catch (IOException | PolicyRejectedException e) {
            return false;
          }
        });
    awaitFleet("two", 2);
  }

  @Test
  void tlsChecksTheServerAndPresentsAClientCertificate() throws Exception {
    Authority authority = new Authority(folder);
    Authority.Leaf server = authority.issue("127.0.0.1");
    Authority.Leaf client = authority.issue("gateway");
    Etcd own =
        closing(
            Etcd.start(
                "--cert-file=" + server.cert(),
                "--key-file=" + server.key(),
                "--trusted-ca-file=" + authority.file(),
                "--client-cert-auth"));
    List<URI> urls = List.of(URI.create(own.url()));
    Function<SSLContext, PolicyStoreSettings> with =
        tls -> new PolicyStoreSettings(urls, prefix, null, tls, PATIENT);
    PolicyStoreSettings settings =
        with.apply(
            JdkTlsContext.forClient(
                authority.file(), new TlsSettings.CertificateAndKey(client.cert(), client.key())));
    StoredPolicies policies = new StoredPolicies(settings, clock);
    policies.push(saying("one"), null);
    join(1, settings);
    policies.push(saying("two"), null);
    awaitFleet("two", 2);

    assertThatThrownBy(() -> new StoredPolicies(with.apply(null), clock).current())
        .hasMessageContaining("not trusted; give --etcd-ca");
    PolicyStoreSettings anonymous = with.apply(JdkTlsContext.forClient(authority.file(), null));
    assertThatThrownBy(() -> new StoredPolicies(anonymous, clock).current())
        .hasMessageContaining("certificate");
  }
}
