package dev.weir.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.Engine;
import dev.weir.gateway.Gateway;
import dev.weir.gateway.clients.IdentityLoader;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.identity.ClientTable;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import dev.weir.request.Sha256;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import dev.weir.testkit.Postgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlClientsTest extends GatewayFixture {
  private static final String ALL = "select * from api_clients";
  private static final String QUOTA = "quota: { per: client, rate: 3/h, plans: { vip: 5/h } }";
  private static Postgres postgres;

  @BeforeAll
  static void startPostgres() throws Exception {
    postgres = new Postgres();
  }

  @AfterAll
  static void stopPostgres() throws Exception {
    postgres.close();
  }

  @BeforeEach
  void emptyTheTable() throws Exception {
    backend.answering(200, "ok");
    postgres.execute(
        """
        drop table if exists api_clients;
        create table api_clients (client_id text, plan char(8), base_limit numeric(14, 1),
          weight real, priority int, api_key_hash text, note text)""");
  }

  @Test
  void theFirstRequestGetsItsRowsBaseLimitOrElseItsPlanTimesItsWeight() throws Exception {
    insert("'plain', null, null, null, 1", "k1");
    insert("'vip', 'vip', null, 2, 1", "k2");
    insert("'own', 'vip', 100, 0.29, 1", "k3");
    insert("'blocked', null, 0, null, 1", "k4");
    start(reading(ALL, QUOTA));

    assertThat(limitOf("X-Key: k1")).isEqualTo("3");
    assertThat(limitOf("X-Key: k2")).isEqualTo("10");
    assertThat(limitOf("X-Key: k3")).isEqualTo("29");
    assertThat(limitOf("X-User: own")).isEqualTo("29");
    assertThat(limitOf("X-Key: own")).isEqualTo("3");
    assertThat(passes(1, "k4")).isZero();
    assertThat(metric("weir_sql_clients")).isEqualTo(4);
  }

  @Test
  void severalRowsGiveOneClientKeysInAnySpellingOfTheirHashes() throws Exception {
    start(
        reading(
            "select 7 as \\\"CLIENT_ID\\\", unnest(array['%s', 'sha256:%s', sha256('c')::text]) as key_hash"
                .formatted(hash("a").toUpperCase(Locale.ROOT), hash("b")),
            QUOTA));

    assertThat(passes(1, "a") + passes(1, "b") + passes(5, "c")).isEqualTo(3);
    assertThat(passes(5, "unknown")).isEqualTo(3);
  }

  @Test
  void knownWinsOverARowWhoseKeyStillNamesTheClient() throws Exception {
    insert("'listed', 'vip', 50, 1, 1", "k1");
    start(reading(ALL, QUOTA));

    assertThat(limitOf("X-Key: k1")).isEqualTo("7");
    assertThat(limitOf("X-User: listed")).isEqualTo("7");
  }

  @Test
  void baseLimitForSparesTheOtherLimitsAndABucketKeepsItsBurst() throws Exception {
    insert("'acme', null, 1000, 1, 1", "k1");
    start(
        reading(ALL, QUOTA + ", spike: { per: client, rate: 6/s }")
            .replace("every:", "base_limit_for: quota, every:"));
    assertThat(passes(10, "k1")).isEqualTo(6);

    gateway.apply(policy(reading(ALL, "quota: { per: client, rate: 3/h, burst: 2 }")));
    assertThat(passes(10, "k1")).isEqualTo(2);
    clock.advance(Duration.ofSeconds(4));
    assertThat(passes(10, "k1")).isEqualTo(1);
  }

  @Test
  void aChangedRowKeepsWhatWasUsedAndADeletedOneStopsNamingItsClient() throws Exception {
    insert("'acme', null, 10, 1, 1", "k1");
    start(reading(ALL, QUOTA));
    assertThat(passes(15, "k1")).isEqualTo(10);

    postgres.execute("update api_clients set base_limit = 20");
    awaitReads("ok");
    assertThat(passes(15, "k1")).isEqualTo(10);

    postgres.execute("delete from api_clients");
    awaitMetric(0, "weir_sql_clients");
    assertThat(limitOf("X-Key: k1")).isEqualTo("3");
  }

  @Test
  void theLastGoodRowsServeThroughAnOutageAndAReload() throws Exception {
    Log log = closing(new Log());
    insert("'acme', null, 10, 1, 1", "k1");
    start(reading(ALL, QUOTA));

    postgres.stop();
    try {
      awaitReads("failed");
      gateway.apply(policy(reading(ALL, QUOTA + ", total: { rate: 1000/s }")));
      assertThat(limitOf("X-Key: k1")).isEqualTo("10");
    } finally {
      postgres.start();
    }
    postgres.execute("update api_clients set base_limit = 20");
    awaitReads("ok");

    assertThat(limitOf("X-Key: k1")).isEqualTo("20");
    assertThat(log.lines("the last good rows serve")).isNotEmpty();
    assertThat(log.lines("can be read again")).hasSize(1);

    gateway.apply(policy(PLAIN + "clients: { from: header:X-User }\nlimits: { " + QUOTA + " }"));
    assertThat(limitOf("X-User: acme")).isEqualTo("3");
  }

  @Test
  void theLastGoodRowsServeAfterARestartWhileTheyCannotBeRead(@TempDir Path folder)
      throws Exception {
    insert("'acme', 'vip', null, 2, 1", "k1");
    insert("'gone', 'vip', null, 2, 1", "k2");
    Policy policy = policy(reading(ALL, QUOTA));
    try (Gateway first = Gateway.start(policy, clock, folder)) {
      gateway = first;
      postgres.execute("delete from api_clients where client_id = 'gone'");
      awaitReads("ok");
      awaitReads("ok");
    }
    postgres.execute("drop table api_clients");
    gateway = closing(Gateway.start(policy, clock, folder));

    assertThat(limitOf("X-Key: k1")).isEqualTo("10");
    assertThat(limitOf("X-Key: k2")).isEqualTo("3");
  }

  @Test
  void aGatewayStartsWithoutItsDatabaseAndCatchesUp() throws Exception {
    insert("'acme', null, 10, 1, 1", "k1");
    postgres.stop();
    try {
      start(reading(ALL, QUOTA));
      assertThat(limitOf("X-Key: k1")).isEqualTo("3");
    } finally {
      postgres.start();
    }
    awaitMetric(1, "weir_sql_clients");
    assertThat(limitOf("X-Key: k1")).isEqualTo("10");
  }

  @Test
  void eachBadRowIsSkippedAndReportedOnce() throws Exception {
    Log log = closing(new Log());
    insert("'acme', null, 10, 1, 1", "k1");
    insert("'acme', null, 11, 1, 1", "k2");
    insert("'thief', null, 99, 1, 1", "k1");
    insert("null, null, 1, 1, 1", "k3");
    insert("E'line\\nbreak', null, -1, 1, 1", "k4");
    insert("'half', null, 1.5, 1, 1", "k5");
    insert("'light', null, 1, 'NaN', 1", "k6");
    insert("repeat('a', 256), null, 1, 1, 1", "k7");
    insert("repeat('b', 257), null, 1, 1, 1", "k8");
    postgres.execute("insert into api_clients (client_id, api_key_hash) values ('raw', 'sk-live')");
    start(reading(ALL, QUOTA));
    awaitReads("ok");

    assertThat(limitOf("X-Key: k1")).isEqualTo("10");
    assertThat(metric("weir_sql_rows", "result=skipped")).isEqualTo(8);
    assertThat(log.lines("clients.sql skips"))
        .hasSize(8)
        .anyMatch(line -> line.endsWith("'line?break': base_limit is not from 0 to 1000000000000"));
    assertThat(log.lines("sk-live")).isEmpty();
  }

  @Test
  void aColumnOfUnhashedKeysIsReportedOnce() throws Exception {
    Log log = closing(new Log());
    start(reading("select 'acme' as client_id, 'sk-live' as api_key", QUOTA));
    awaitReads("ok");

    assertThat(log.lines("skips the column api_key")).hasSize(1);
    assertThat(log.lines("sk-live")).isEmpty();
  }

  @Test
  void aRowsPriorityIsItsClients() throws Exception {
    insert("'high', null, null, null, 7", "k1");
    insert("'high', null, null, null, null", "k2");
    insert("'high', null, null, null, 8", "k3");
    insert("'low', null, null, null, -2", "k4");
    insert("'plain', null, null, null, null", "k5");
    insert("'huge', null, null, null, 2000000", "k6");
    Policy policy = policy(reading(ALL, QUOTA));
    Engine engine = new Engine(clock);
    closing(new IdentityLoader(engine.identities(), warning -> {}))
        .readTable(policy.clients(), null);
    CompiledPolicy plan = engine.apply(policy);

    assertThat(List.of("k1", "k2", "k3", "k4", "k5", "k6"))
        .map(key -> plan.admission().explain(new Keyed(key)).client())
        .map(client -> client.name() + " " + client.priority())
        .containsExactly("high 7", "high 7", "null 0", "low -2", "plain 0", "null 0");
  }

  @Test
  void aQueryThatWritesOrLacksClientIdFailsAndChangesNothing() throws Exception {
    Log log = closing(new Log());
    insert("'acme', null, 10, 1, 1", "k1");
    start(reading(ALL, QUOTA));

    gateway.apply(policy(reading("delete from api_clients returning *", QUOTA)));
    Await.until("it is refused", () -> !log.lines("read-only transaction").isEmpty());
    gateway.apply(policy(reading("select plan from api_clients", QUOTA)));
    Await.until("it is refused", () -> !log.lines("no column client_id").isEmpty());

    assertThat(limitOf("X-Key: k1")).isEqualTo("10");
  }

  @Test
  void noPasswordIsLogged() throws Exception {
    Log log = closing(new Log());
    String policy = reading(ALL, QUOTA);
    start(policy.replace(Postgres.PASSWORD, "hunter2"));
    gateway.apply(policy(policy.replace("/postgres\"", "/a/b?password=hunter2\"")));
    Await.until("both have failed", () -> log.lines("cannot be read").size() == 2);

    assertThat(log.lines("authentication failed")).hasSize(1);
    assertThat(log.lines("hunter2")).isEmpty();
  }

  @Test
  void aDatabaseFromTheEnvironmentIsNamedByItsReference() throws Exception {
    Log log = closing(new Log());
    String url = "jdbc:postgresql://localhost:" + Ports.free() + "/shop";
    String policy = text(reading(ALL, QUOTA).replace(postgres.url(), "${SQL}"));
    closing(Gateway.start(PolicyLoader.load(policy, "weir.yaml", name -> url).policy(), clock));

    Await.until("it is logged", () -> !log.lines("Connection to ${SQL} refused").isEmpty());
    assertThat(log.lines("localhost")).isEmpty();
  }

  @Test
  void oneRowPastTheCapFailsTheRead() throws Exception {
    Log log = closing(new Log());
    String rows = "select 'a' as client_id, generate_series(0, " + ClientTable.MAX_ROWS + ")";
    start(reading(rows, QUOTA).replace("50ms", "1h"));
    awaitMetric(1, "weir_sql_reads_total", "result=failed");

    Await.until("it is logged", () -> !log.lines("the query gives over 5000000 rows").isEmpty());
    assertThat(metric("weir_sql_clients")).isZero();
  }

  @Test
  void aMillionClientsAreHeld() throws Exception {
    String million =
        "select 'client-' || n as client_id, n as base_limit, sha256(('key-' || n)::bytea) as key_hash"
            + " from generate_series(1, 1000000) n";
    start(reading(million, QUOTA).replace("50ms", "1h"));
    awaitMetric(1_000_000, "weir_sql_clients");

    for (int n : new int[] {1, 17, 524_289, 1_000_000}) {
      assertThat(limitOf("X-Key: key-" + n)).isEqualTo("" + n);
      assertThat(limitOf("X-User: client-" + n)).isEqualTo("" + n);
    }
  }

  private record Keyed(String method, String target, String host, IpAddress peer, String key)
      implements RequestView {
    Keyed(String key) {
      this("GET", "/", "shop", IpAddress.parse("192.0.2.1"), key);
    }

    @Override
    public Iterator<String> header(String name) {
      return name.equals("x-key") ? List.of(key).iterator() : Collections.emptyIterator();
    }
  }

  private static String reading(String query, String limits) {
    return PLAIN
        + """
        limits: { %s }
        clients:
          from: ["api_key:X-Key", "header:X-User"]
          known: { listed: { rates: { quota: 7/h } } }
          sql: { url: "%s", user: weir, password: %s, query: "%s", every: 50ms }
        """
            .formatted(limits, postgres.url(), Postgres.PASSWORD, query);
  }

  private static void insert(String values, String key) throws Exception {
    postgres.execute("insert into api_clients values (%s, '%s')".formatted(values, hash(key)));
  }

  private static String hash(String key) {
    return Sha256.hex(key.getBytes(UTF_8));
  }

  /** Waits for a read that began after this call. */
  private void awaitReads(String result) {
    double before = metric("weir_sql_reads_total", "result=" + result);
    Await.until(
        "two more reads", () -> metric("weir_sql_reads_total", "result=" + result) >= before + 2);
  }

  private String limitOf(String field) {
    return ask("GET /", field).header("X-RateLimit-Limit");
  }

  private int passes(int times, String key) {
    return Collections.frequency(statuses(times, "GET /", "X-Key: " + key), 200);
  }
}
