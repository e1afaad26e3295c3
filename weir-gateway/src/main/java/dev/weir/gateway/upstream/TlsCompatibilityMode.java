package dev.weir.gateway.upstream;

import java.util.concurrent.TimeUnit;

/** Remembers for a while that a server needed the compatible kind of TLS. Thread-safe. */
final class TlsCompatibilityMode {
  /** After this the faster kind is tried again, in case its failure had another cause. */
  private static final long REMEMBER_NANOS = TimeUnit.MINUTES.toNanos(10);

  private volatile long neededUntil = Long.MIN_VALUE;

  boolean isNeeded(long now) {
    return now < neededUntil;
  }

  void onNeeded(long now) {
    neededUntil = now + REMEMBER_NANOS;
  }
}
