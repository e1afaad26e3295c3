package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static dev.weir.engine.Door.limits;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InventedKeysTest {
  private final Door door =
      new Door(
          Door.Answers.AT_ONCE, "max_keys: 2000\n" + limits("a: { per: 'header:k', rate: 2/day }"));

  private int passes(int requests, String key, String address) {
    return door.passes(requests, get("/", "k:" + key).from(address));
  }

  @Test
  void oneAddressThatInventsKeysCostsNewcomersNothingAndForgivesNobody() {
    passes(1, "honest", "198.51.100.1");
    for (int i = 0; i < 20_000; i++) {
      passes(1, "made-up-" + i, "203.0.113.9");
    }
    for (int i = 0; i < 100; i++) {
      assertThat(passes(3, "new-" + i, "198.51.100." + i)).isEqualTo(2);
    }
    assertThat(passes(3, "honest", "198.51.100.1")).isEqualTo(1);
    assertThat(door.limit("api/a").keys()).isLessThan(2000);
  }

  @Test
  void theAddressesOfOneIpv6SiteInventKeysTogether() {
    for (int i = 0; i < 20_000; i++) {
      passes(1, "made-up-" + i, "2001:db8:1:%x::1".formatted(i));
    }
    assertThat(passes(3, "new", "2001:db8:2::1")).isEqualTo(2);
    assertThat(door.limit("api/a").keys()).isLessThan(2000);
  }

  @Test
  void anOfficeBehindOneAddressIsCountedExactlyUntilTheTableIsNearlyFull() {
    for (int i = 0; i < 1750; i++) {
      assertThat(passes(3, "user-" + i, "203.0.113.9")).isEqualTo(2);
    }
  }

  @Test
  void keysThatTheTableKnowsAreStillCountedAsThemselvesFromAnInventingAddress() {
    passes(1, "known", "203.0.113.9");
    for (int i = 0; i < 5000; i++) {
      passes(1, "made-up-" + i, "203.0.113.9");
    }
    assertThat(passes(3, "known", "203.0.113.9")).isEqualTo(1);
  }
}
