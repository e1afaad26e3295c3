package dev.weir.redis;

import static dev.weir.limit.Algorithm.SLIDING_WINDOW;
import static dev.weir.limit.Algorithm.TOKEN_BUCKET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.Rate;
import dev.weir.testkit.Redis;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatTest {
  private static final String HEX_TO_BYTES =
      "redis.call('SET', KEYS[1], (ARGV[1]:gsub('..', function(h) return string.char(tonumber(h, 16)) end)))";
  private static final String BYTES_TO_HEX =
      "return (redis.call('GET', KEYS[1]):gsub('.', function(c) return ('%02x'):format(c:byte()) end))";

  private static ClockedStore store;
  private static Redis redis;
  private static Node node;
  private final FakeClock clock = new FakeClock();

  @BeforeAll
  static void start() {
    store = ClockedStore.single();
    redis = store.redis;
    node = new Node(redis.url());
  }

  @AfterAll
  static void stop() {
    node.close();
    store.close();
  }

  @BeforeEach
  void empty() {
    store.reset(clock);
  }

  @Test
  void whatIsWrittenIsTheFixture() throws IOException {
    for (long cost : new long[] {3, 4}) {
      Stream.of(Algorithm.values()).forEach(algorithm -> charge(algorithm, cost));
      clock.advance(Duration.ofMinutes(1));
    }
    List<String> written =
        Stream.of(Algorithm.values())
            .map(algorithm -> hourly(algorithm).key(0xfeed))
            .map(key -> key + " " + redis.run("EVAL", BYTES_TO_HEX, "1", key))
            .toList();
    assertThat(written).isEqualTo(fixture());
  }

  @Test
  void theFixtureKeepsWhatWasUsed() throws IOException {
    for (String line : fixture()) {
      redis.run("EVAL", HEX_TO_BYTES, "1", line.split(" ")[0], line.split(" ")[1]);
    }
    clock.advance(Duration.ofMinutes(2));
    for (Algorithm algorithm : Algorithm.values()) {
      assertThat(charge(algorithm, 1).remaining()).as(algorithm.label()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"short", "later version", "another type"})
  void aValueInAnotherFormatFailsItsOwnRequestAndIsLeftAlone(String kind) {
    Limit foreign = Limit.of(kind, TOKEN_BUCKET, 5);
    Limit sound = Limit.of("sound", TOKEN_BUCKET, 5);
    String key = foreign.key(1);
    switch (kind) {
      case "short" -> redis.run("SET", key, "17");
      case "later version" -> redis.run("EVAL", HEX_TO_BYTES, "1", key, "02" + "00".repeat(56));
      default -> redis.run("HSET", key, "used", "17");
    }
    String fingerprint = "return redis.sha1hex(redis.call('DUMP', KEYS[1]))";
    String before = redis.run("EVAL", fingerprint, "1", key);
    Charge neighbour = sound.charge(1);
    Node.Turns turns = new Node.Turns();
    turns.ask(node.store, sound.charge(1), foreign.charge(1));
    turns.ask(node.store, foreign.charge(1));
    turns.ask(node.store, neighbour);

    assertThat(turns.await()).isEqualTo(2);
    assertThat(neighbour.remaining()).isEqualTo(4);
    assertThat(redis.run("EVAL", fingerprint, "1", key)).isEqualTo(before);
    assertThat(node.log).filteredOn(line -> line.contains(key)).hasSize(1);
  }

  @Test
  void namesThatLookAlikeGetKeysOfTheirOwnAndOfBoundedLength() {
    String tooLong = "n".repeat(5000);
    assertThat(Stream.of("a:b", "a_b", "a{b", tooLong + 1, tooLong + 2))
        .map(name -> Limit.of(name, TOKEN_BUCKET, 1).key(1))
        .doesNotHaveDuplicates()
        .allMatch(key -> key.length() <= "shop".length() + 107);
  }

  @Test
  void settlingCannotGrowALogWithoutBound() {
    Limit limit =
        Limit.of("l", SLIDING_WINDOW, Rate.of(100, Duration.ofSeconds(1)), ZoneOffset.UTC);
    List<Charge> open = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      open.add(charge(limit.charge(1)));
      clock.advance(Duration.ofMillis(20));
    }
    for (Charge charge : open) {
      clock.advance(Duration.ofNanos(1000));
      store.settle(charge, 2, clock.nanos());
    }
    assertThat(charge(limit.charge(1)).violated()).isTrue();
    assertThat(redis.run("STRLEN", limit.key(1))).isEqualTo("" + (57 + 512 * 16));
  }

  private static Limit hourly(Algorithm algorithm) {
    return Limit.of("api/per-ip", algorithm, Rate.of(10, Duration.ofHours(1)), ZoneOffset.UTC);
  }

  private Charge charge(Algorithm algorithm, long cost) {
    return charge(hourly(algorithm).charge(0xfeed, cost));
  }

  private Charge charge(Charge charge) {
    store.charge(new Charge[] {charge}, 1, clock.nanos(), null);
    return charge;
  }

  private static List<String> fixture() throws IOException {
    return Files.readAllLines(Path.of("src/test/resources/format-1.txt"));
  }
}
