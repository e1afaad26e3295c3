package dev.weir.gateway.upstream.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.policy.Upstream;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** A server is a letter, and a capital is one that is listed as down. */
class DiscoveredServersTest {
  private static final Duration GRACE = Duration.ofMinutes(5);

  private final DiscoveredServers known = new DiscoveredServers();
  private String failing = "";
  private long now;

  private String after(String listed) {
    known.onList(
        listed.chars().mapToObj(DiscoveredServersTest::server).toList(),
        url -> failing.contains(url.host()),
        GRACE,
        now);
    return known.servers().stream().map(Upstream.Server::written).collect(Collectors.joining());
  }

  private static Upstream.Server server(int letter) {
    String name = Character.toString(Character.toLowerCase(letter));
    return new Upstream.Server(
        new Upstream.Url(false, name, 80),
        name,
        false,
        Character.isLowerCase(letter) ? 1 : 0,
        false);
  }

  @Test
  void ordinaryChangesApplyAtOnce() {
    assertThat(after("dcba")).isEqualTo("abcd");
    assertThat(after("ab")).isEqualTo("ab");
    assertThat(after("xy")).isEqualTo("xy");
    assertThat(after("xYX")).isEqualTo("x");
    assertThat(after("XY")).isEmpty();
  }

  @Test
  void aRegistryThatFillsUpAgainTakesNoServerAway() {
    after("abcde");
    assertThat(List.of(after(""), after("a"), after("abcd"), after("abcde"))).containsOnly("abcde");
    assertThat(known.retained()).isZero();
    assertThat(after("abcd")).isEqualTo("abcd");
  }

  @Test
  void afterAnOutageEvenASmallLossIsSuspectButAServerThatIsDownLeaves() {
    after("abcd");
    known.onOutage();
    assertThat(after("abC")).isEqualTo("abd");
    assertThat(known.retained()).isEqualTo(1);
  }

  @Test
  void theGracePeriodEndsAndAnOutageStartsItAgain() {
    after("abc");
    after("a");
    now += GRACE.toNanos();
    known.onOutage();
    assertThat(after("a")).isEqualTo("abc");
    now += GRACE.toNanos() - 1;
    assertThat(after("a")).isEqualTo("abc");
    now++;
    assertThat(after("a")).isEqualTo("a");
  }

  @Test
  void anUnlistedServerThatFailsLeavesOnceAnotherIsListed() {
    after("abc");
    failing = "ab";
    assertThat(after("")).isEqualTo("abc");
    assertThat(after("a")).isEqualTo("ac");
  }
}
