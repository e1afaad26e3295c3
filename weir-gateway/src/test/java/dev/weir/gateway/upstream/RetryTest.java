package dev.weir.gateway.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.testkit.Await;
import dev.weir.testkit.Nginx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a retry goes, and what retries and ejection do together. */
class RetryTest extends UpstreamFixture {
  @TempDir Path folder;

  @Test
  void aRetryTriesEachPrimaryOnceAndThenABackup() throws Exception {
    Backend first = server("a").answering(request -> null);
    Backend second = server("b").answering(request -> null);
    start(shop("retries: 5", with(server("z").url(), "backup: true"), first.url(), second.url()));
    assertThat(answers(1)).isEqualTo("z");
    assertThat(List.of(first, second)).allMatch(server -> server.requests().size() == 1);
    assertThat(metric("weir_retries_total", "upstream=shop")).isEqualTo(2);
  }

  @Test
  void anEjectedServerThatSavesARetryIsBackAtOnce() throws Exception {
    Backend first = server("a").answering(request -> null);
    Backend last = server("b");
    start(shop("", first.url(), last.url()));
    assertThat(answers(6)).isEqualTo("bbbbbb");
    assertThat(state(first.url())).isEqualTo(EJECTED);
    first.answering(200, "a");
    last.close();
    assertThat(answers(30)).isEqualTo("a".repeat(30));
    assertThat(state(last.url())).isEqualTo(EJECTED);
  }

  @Test
  void withOneOfThreeServersKilledUnderLoadNoGetFails() throws Exception {
    List<Nginx> servers = threeNginx("return 200 ok;");
    start(shop("", urls(servers)) + "threads: 2");
    Load load = closing(new Load(port(), 16));
    load.awaitEachCaller(40);
    servers.get(1).close();
    load.awaitEachCaller(40);
    assertThat(load.stop()).containsOnlyKeys(200);
    assertThat(state(urls(servers)[1])).isEqualTo(EJECTED);
    assertThat(metric("weir_retries_total")).isPositive();
  }

  @Test
  void withAllServersFailingRetriesAddAtMostTheBudget() throws Exception {
    List<Nginx> servers = threeNginx("access_log ../seen.log; return 503;");
    start(shop("retries: { max: 2 }", urls(servers)) + "threads: 2");
    Load load = closing(new Load(port(), 8));
    load.awaitEachCaller(80);
    Map<Integer, Integer> statuses = load.stop();
    assertThat(statuses).containsOnlyKeys(503);
    int requests = statuses.get(503);
    int retries = (int) metric("weir_retries_total");
    assertThat(retries).isBetween(requests / 11, requests / 10);
    Await.until("each request is logged", () -> seen() >= requests + retries);
    assertThat(seen()).isEqualTo(requests + retries);
    assertThat(metric("weir_retries_denied_total")).isPositive();
  }

  /** Kong 7835, haproxy 1497. */
  @Test
  void aSpentLimitAnOpenBreakerAndADeadServerOutliveTwentyReloadsUnderLoad() throws Exception {
    String dead = deadUrl();
    String live = server("a").url();
    String policy =
        """
        threads: 2
        upstreams: { shop: { servers: ['%s', { url: '%s', weight: %d }] } }
        routes:
          api: { to: shop }
          spent: { path: /spent, respond: { text: ok }, limits: { one: { rate: 1/h } } }
          open: { path: /open, to: '%1$s', breaker: { open_when: [{ consecutive_failures: 1 }] } }
        """;
    start(policy.formatted(dead, live, 1));
    assertThat(statuses(2, "GET /spent")).containsExactly(200, 429);
    assertThat(statuses(2, "GET /open")).containsExactly(502, 503);
    assertThat(answers(6)).isEqualTo("aaaaaa");
    Load load = closing(new Load(port(), 6));
    for (int i = 1; i <= 20; i++) {
      gateway.apply(policy(policy.formatted(dead, live, i)));
      load.awaitEachCaller(3);
    }
    assertThat(load.stop()).containsOnlyKeys(200);
    assertThat(ask("GET /spent").status()).isEqualTo(429);
    assertThat(ask("GET /open").status()).isEqualTo(503);
    assertThat(metric("weir_server_state", "upstream=shop", "server=" + dead)).isEqualTo(EJECTED);
    assertThat(metric("weir_retries_total")).isEqualTo(3);
  }

  private List<Nginx> threeNginx(String rule) throws IOException {
    List<Nginx> servers = new ArrayList<>();
    for (String name : List.of("a", "b", "c")) {
      Path own = Files.createDirectory(folder.resolve(name));
      servers.add(closing(new Nginx(own, "server { listen 127.0.0.1:PORT; " + rule + " }")));
    }
    return servers;
  }

  private static String[] urls(List<Nginx> servers) {
    return servers.stream().map(each -> "http://127.0.0.1:" + each.port()).toArray(String[]::new);
  }

  private int seen() {
    try {
      return Files.readAllLines(folder.resolve("seen.log")).size();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
