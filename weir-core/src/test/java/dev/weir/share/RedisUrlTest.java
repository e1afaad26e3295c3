package dev.weir.share;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.share.RedisUrl.RedisAddress;
import dev.weir.share.RedisUrl.RedisCredentials;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisUrlTest {
  @Test
  void everyPartIsRead() {
    assertThat(
            RedisUrl.parse(
                "rediss-sentinel://weir:p%2F+@:w@a_1,[::1]:5000/2?sentinel_user=u&sentinel_password=s#main"))
        .isEqualTo(
            new RedisUrl(
                List.of(new RedisAddress("a_1", 26379), new RedisAddress("::1", 5000)),
                true,
                new RedisCredentials("weir", "p/+@:w"),
                2,
                "main",
                new RedisCredentials("u", "s")));
  }

  @Test
  void aLoneWordBeforeTheHostIsThePasswordAndIsNeverShown() {
    RedisUrl url = RedisUrl.parse("redis://hunter2@cache/");
    assertThat(url).isEqualTo(RedisUrl.parse("redis://:hunter2@cache:6379/0"));
    assertThat(url.toString()).doesNotContain("hunter2");
  }

  @Test
  void severalUrlsDifferOnlyInTheirAddresses() {
    assertThat(RedisUrl.parse(List.of("redis://a", "redis://b:7000")))
        .isEqualTo(RedisUrl.parse("redis://a,b:7000"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RedisUrl.parse(List.of("redis://a", "rediss://b")))
        .withMessageContaining("one store");
  }

  @ParameterizedTest
  @CsvSource({
    "cache:6379, starts with redis://",
    "http://cache, starts with redis://",
    "redis://, must have a host",
    "redis://:hunter2@, must have a host",
    "redis://::1, IPv6 in brackets",
    "redis://cache:port, must have a host",
    "redis://cache:0, port from 1",
    "redis://cache:70000, port from 1",
    "redis://cache/one, database's number",
    "redis://cache/99999999999, database's number",
    "redis://:hunter2/x@cache, %2F",
    "redis://:hunter2#x@cache, %23",
    "redis://:hunter2?x@cache, %3F",
    "redis://weir:123/hunter2@cache, %2F",
    "redis://weir:123?hunter2@cache, %3F",
    "redis://:hunter2%@cache, starts no escape",
    "redis://cache?timeout=5s, takes no options",
    "redis://cache#main, only with redis-sentinel://",
    "redis-sentinel://cache, must name the primary"
  })
  void aUrlThatCannotWorkIsRefusedWithoutBeingRepeated(String url, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RedisUrl.parse(url))
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2");
  }
}
