package dev.weir.breaker;

import static dev.weir.breaker.BreakerStateMachine.ANY_CLIENT;

import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;

/** The probes in flight, oldest first. Not thread-safe. */
final class HalfOpenProbeSlots {
  /** How long one client's probe keeps another client from making one more. */
  private static final long EXCLUSIVE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private record ProbeCall(long permit, long client, long startedAt, long expiry) {}

  private final ArrayDeque<ProbeCall> probes = new ArrayDeque<>(0);

  /** There is one slot more for others while a client's probe is slow, as that may be its URL. */
  boolean hasRoom(int slots, long client, long now) {
    while (!probes.isEmpty() && probes.getFirst().expiry <= now) {
      probes.removeFirst();
    }
    if (probes.size() != slots) {
      return probes.size() < slots;
    }
    ProbeCall oldest = probes.getFirst();
    return client != ANY_CLIENT
        && client != oldest.client
        && now - oldest.startedAt >= EXCLUSIVE_NANOS;
  }

  void take(long permit, long client, long now, long expiry) {
    probes.addLast(new ProbeCall(permit, client, now, expiry));
  }

  /** Frees the permit's slot, and says whether it had one. */
  boolean release(long permit) {
    return !probes.isEmpty() && probes.removeIf(probe -> probe.permit == permit);
  }

  void clear() {
    probes.clear();
  }
}
