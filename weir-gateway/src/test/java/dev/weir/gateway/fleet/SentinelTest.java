package dev.weir.gateway.fleet;

import dev.weir.testkit.RedisSentinel;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class SentinelTest extends SharedLimits {
  private static RedisSentinel set;

  @BeforeAll
  static void startRedis() {
    set = RedisSentinel.start();
  }

  @AfterAll
  static void stopRedis() {
    set.close();
  }

  @Override
  String url() {
    return set.url();
  }
}
