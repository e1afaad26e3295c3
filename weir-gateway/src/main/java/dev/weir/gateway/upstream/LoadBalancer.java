package dev.weir.gateway.upstream;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Chooses among a fixed set of servers.
 *
 * <p>Servers take turns by weight. The weights lie end to end on a ring, and each turn steps round
 * it by a stride that is coprime to its length, so one round meets every place once, well mixed,
 * with no table to rebuild. The server whose turn it is gives way only to a rival that would be no
 * busier for its weight even with this request. So an idle upstream follows its weights exactly,
 * and a busy one its load. A few rivals are looked at, however many servers there are.
 *
 * <p>A server that has just failed or is warming up has few requests in flight for the wrong
 * reason, so it is nobody's rival.
 */
final class LoadBalancer<S> {
  private static final int RIVALS = 8;
  private static final double GOLDEN_SECTION = 0.381_966;

  private final List<S> servers;
  private final ServerHealth[] healths;
  private final int[] weights;

  /** Where each server's part of the ring ends. */
  private final long[] ends;

  private final long stride;
  private final AtomicLong turns;

  /** {@code turns} outlives this, so that a change of servers does not favour the first. */
  LoadBalancer(
      List<S> servers,
      Function<S, ServerHealth> health,
      ToIntFunction<S> weight,
      AtomicLong turns) {
    this.servers = servers;
    this.turns = turns;
    this.healths = servers.stream().map(health).toArray(ServerHealth[]::new);
    this.weights = servers.stream().mapToInt(weight).toArray();
    this.ends = new long[weights.length];
    long unit = 0;
    for (int each : weights) {
      unit = gcd(each, unit);
    }
    long length = 0;
    for (int i = 0; i < weights.length; i++) {
      weights[i] /= (int) unit;
      length += weights[i];
      ends[i] = length;
    }
    long step = length == weights.length ? 1 : Math.round(GOLDEN_SECTION * (double) length);
    while (gcd(step, length) != 1) {
      step++;
    }
    this.stride = step;
  }

  /** The server for a new request. There must be at least one. */
  S pick(long now) {
    if (weights.length == 1) {
      return servers.get(0);
    }
    long turn = turns.getAndIncrement();
    int best = owner(turn);
    for (int i = 0; i < RIVALS && chance(turn) >= healths[best].share(now); i++) {
      turn = turns.getAndIncrement();
      best = owner(turn);
    }
    long load = healths[best].inFlight.get();
    int rival = load == 0 ? 0 : anyIndex(turn);
    for (int i = Math.min(RIVALS, weights.length); i > 0 && load > 0; i--) {
      long rivalLoad = healths[rival].inFlight.get();
      if ((rivalLoad + 1) * weights[best] <= load * weights[rival] && isSound(rival, now)) {
        best = rival;
        load = rivalLoad;
      }
      rival = rival + 1 == weights.length ? 0 : rival + 1;
    }
    return servers.get(best);
  }

  /**
   * The server for a retry, or null if all were tried. It takes no turn, or else a dead server
   * would get every first attempt, and the retries all the other turns.
   *
   * @param seed differs from one retry to the next
   */
  @Nullable S pickOther(Predicate<S> tried, long seed, long now) {
    int best = -1;
    int start = anyIndex(seed);
    for (int i = 0, seen = 0; i < weights.length && seen < RIVALS; i++) {
      int index = (start + i) % weights.length;
      if (!tried.test(servers.get(index))) {
        seen++;
        best = best < 0 || isBetterBet(index, best, now) ? index : best;
      }
    }
    return best < 0 ? null : servers.get(best);
  }

  private boolean isBetterBet(int one, int other, long now) {
    if (isSound(one, now) != isSound(other, now)) {
      return isSound(one, now);
    }
    return (long) healths[one].inFlight.get() * weights[other]
        < (long) healths[other].inFlight.get() * weights[one];
  }

  private boolean isSound(int index, long now) {
    return !healths[index].isInDoubt() && healths[index].share(now) >= 1;
  }

  private int owner(long turn) {
    long length = ends[ends.length - 1];
    int found = Arrays.binarySearch(ends, Math.floorMod(turn % length * stride, length));
    return found < 0 ? -found - 1 : found + 1;
  }

  private int anyIndex(long seed) {
    return (int) (chance(~seed) * weights.length);
  }

  /** From 0 up to 1, as if at random. */
  private static double chance(long seed) {
    long mixed = (seed + 1) * 0x9E37_79B9_7F4A_7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xBF58_476D_1CE4_E5B9L;
    return (double) (mixed >>> 11) * 0x1p-53;
  }

  private static long gcd(long one, long other) {
    return other == 0 ? one : gcd(other, one % other);
  }
}
