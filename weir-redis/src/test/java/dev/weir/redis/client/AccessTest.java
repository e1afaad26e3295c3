package dev.weir.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import dev.weir.testkit.Redis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AccessTest extends LinkFixture {
  @Test
  void passwordsAndUsersAreSentAndNeverLogged() {
    Redis redis =
        closing(
            Redis.start("requirepass s3cret/+@", "user weir on >hunter2 ~t:* +@all -@dangerous"));
    String at = "@127.0.0.1:" + redis.port();
    assertThat(count(up("redis://:s3cret%2F+@" + at, PATIENT), "k")).isEqualTo(1);
    assertThat(count(up("redis://weir:hunter2" + at, PATIENT), "t:k")).isEqualTo(1);
    assertThat(log).isEmpty();

    assertAway("redis://:hunter2" + at, "the user or password is wrong");
    assertAway(redis.url(), "it needs a password");
    assertAway("redis://weir:hunter2" + at + "/99", "DB index is out of range");
    assertAway("redis://:hunter2@127.0.0.1:" + closing(Redis.start()).port(), "it has no password");
    assertAway(
        "redis://:hunter2@127.0.0.1:" + closing(Redis.start("rename-command AUTH \"\"")).port(),
        "unknown command");
    assertThat(log).hasSize(5).noneMatch(line -> line.contains("hunter2"));
  }

  @Test
  void aCertificateMustBeTrustedAndNameTheHost() {
    Redis redis = closing(Redis.startTls());
    RedisClient link = open(redis.url(), PATIENT, redis.certificate());
    Await.until("the link is up", link::isUp);
    assertThat(count(link, "k")).isEqualTo(1);

    assertAway(redis.url(), "its certificate is not trusted");
    assertAway("redis://127.0.0.1:" + redis.port(), "rediss://");
    log.clear();
    open("rediss://localhost:" + redis.port(), PATIENT, redis.certificate());
    awaitLog("its certificate is not trusted");
  }

  @Test
  void aNewAuthorityInTheFileServesTheNextConnection(@TempDir Path folder) throws IOException {
    Redis redis = closing(Redis.startTls());
    Path ca = Files.copy(closing(Redis.startTls()).certificate(), folder.resolve("ca.pem"));
    open(redis.url(), PATIENT, ca);
    awaitLog("its certificate is not trusted");
    Files.copy(redis.certificate(), ca, StandardCopyOption.REPLACE_EXISTING);
    awaitLog("is back");
  }

  @Test
  void sentinelHasAPasswordOfItsOwn() {
    Redis primary = closing(Redis.start("requirepass data"));
    Redis sentinel =
        closing(
            Redis.startSentinel(
                "requirepass watch",
                "sentinel monitor main 127.0.0.1 " + primary.port() + " 1",
                "sentinel auth-pass main data"));
    Redis dead = closing(Redis.start());
    dead.kill();
    String url =
        "redis-sentinel://:data@127.0.0.1:" + dead.port() + ",127.0.0.1:" + sentinel.port();
    assertThat(count(up(url + "/2?sentinel_password=watch#main", PATIENT), "k")).isEqualTo(1);
    assertThat(primary.run("-n", "2", "GET", "k")).isEqualTo("1");

    assertAway(url + "#main", "Sentinel 127.0.0.1:" + sentinel.port() + ": it needs a password");
    assertAway(url + "?sentinel_password=watch#mian", "it knows no primary by the name");
    assertAway("redis://:watch@127.0.0.1:" + sentinel.port(), "it is a Sentinel");
  }

  @Test
  void aClusterIsReachedOverTlsWithAPassword() {
    Redis node =
        closing(
            Redis.startTls(
                "requirepass data",
                "cluster-enabled yes",
                "cluster-port " + Ports.free(),
                "tls-cluster yes",
                "tls-ca-cert-file cert.pem"));
    node.run("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
    RedisClient link = open(node.url().replace("//", "//:data@"), PATIENT, node.certificate());
    Await.until("a call passes", () -> count(link, "k") > 0);
    assertThat(link.isCluster()).isTrue();
    assertThat(node.run("GET", "k")).isEqualTo("1");
  }

  @Test
  void aWrongPasswordIsReportedEvenAfterAnotherCause() {
    Redis redis = closing(Redis.start("requirepass right"));
    redis.kill();
    open("redis://:wrong@127.0.0.1:" + redis.port(), PATIENT, null);
    awaitLog("nothing accepts connections");
    redis.restart();
    awaitLog("the user or password is wrong");
  }

  private void assertAway(String url, String cause) {
    try (RedisClient link = open(url, PATIENT, null)) {
      awaitLog(cause);
      assertThat(link.isUp()).isFalse();
    }
  }
}
