package dev.weir.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * How far a leased bucket is from an exact one, when two gateways on one Redis are asked for more
 * than it allows. Each round has a new key, so its bucket starts full.
 */
final class ErrorTrial implements Trial {
  static final int BURST = 2000;

  private static final int OFFERED_A_SECOND = 5 * BenchLimits.SHARED_RATE;
  private static final int CALLERS = 10;

  /** How many of the callers go to the first gateway. */
  private static final List<Integer> SPLITS = List.of(5, 9);

  private record AdmissionCount(ClientGroup.AdmissionTotals tally, double redisCalls) {
    long exact() {
      return tally.exact(BenchLimits.SHARED_RATE, BURST);
    }

    long error() {
      return tally.admitted() - exact();
    }
  }

  @Override
  public List<String> columns() {
    return List.of(
        "Load",
        "Sent",
        "Admitted",
        "An exact bucket",
        "Error",
        "Lowest and highest",
        "Error, %",
        "Redis calls a request");
  }

  @Override
  public List<List<String>> measure(BenchEnvironment lab, List<BenchEntry> entries)
      throws IOException, InterruptedException {
    List<List<String>> lines = new ArrayList<>();
    for (BenchEntry entry : entries) {
      List<ServerProcess> pair = lab.startFleet(entry, 2);
      // Counts do not depend on compiled code, so long as the gateways keep up.
      offer(pair, CALLERS / 2, Math.max(2, lab.schedule().warmUp() / 4));
      List<RoundSamples<AdmissionCount>> all =
          lab.interleave(SPLITS, split -> count(pair, split, lab.schedule().duration()));
      for (int i = 0; i < all.size(); i++) {
        RoundSamples<AdmissionCount> counts = all.get(i);
        lines.add(
            List.of(
                entry.label(),
                SPLITS.get(i) + " to " + (CALLERS - SPLITS.get(i)),
                "%,.0f".formatted(counts.median(count -> count.tally.sent())),
                "%,.0f".formatted(counts.median(count -> count.tally.admitted())),
                "%,.0f".formatted(counts.median(AdmissionCount::exact)),
                "%+.0f".formatted(counts.median(AdmissionCount::error)),
                counts.ends("%+.0f, %+.0f", AdmissionCount::error),
                "%+.2f".formatted(counts.median(count -> 100.0 * count.error() / count.exact())),
                "%.3f".formatted(counts.median(AdmissionCount::redisCalls))));
      }
    }
    return lines;
  }

  private static AdmissionCount count(List<ServerProcess> pair, int split, int seconds)
      throws IOException, InterruptedException {
    ServerProcess first = pair.get(0);
    BenchRedis.RedisWork before = first.redisUsage();
    ClientGroup.AdmissionTotals tally = offer(pair, split, seconds);
    BenchRedis.RedisWork redis = first.redisUsage().since(before);
    AdmissionCount count = new AdmissionCount(tally, redis.scripts() / tally.sent());
    if (!redis.accountsFor(tally.sent(), BenchLimits.LimitStorage.LEASED)) {
      throw first.failure("did not use Redis: " + redis);
    }
    if (tally.sent() <= count.exact()) {
      throw first.failure("was too slow to be asked for more than its limit: " + tally);
    }
    return count;
  }

  private static ClientGroup.AdmissionTotals offer(List<ServerProcess> pair, int split, int seconds)
      throws InterruptedException {
    List<ServerProcess> targets =
        IntStream.range(0, CALLERS).mapToObj(caller -> pair.get(caller < split ? 0 : 1)).toList();
    return ClientGroup.run(targets, UUID.randomUUID().toString(), OFFERED_A_SECOND, seconds);
  }
}
