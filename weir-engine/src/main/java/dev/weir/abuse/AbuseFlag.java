package dev.weir.abuse;

import java.util.concurrent.atomic.AtomicLong;

/** One client's flag. Times are the engine clock's. Thread-safe. */
public final class AbuseFlag {
  private final FlaggedClient client;
  private final String reason;
  private final long raisedAt;
  private final AtomicLong refusals = new AtomicLong();
  private final AtomicLong shadowRefusals = new AtomicLong();
  private volatile long expiresAt;

  AbuseFlag(FlaggedClient client, String reason, long raisedAt, long expiresAt) {
    this.client = client;
    this.reason = reason;
    this.raisedAt = raisedAt;
    this.expiresAt = expiresAt;
  }

  public FlaggedClient client() {
    return client;
  }

  /** In plain words. It may hold a path that the client chose. */
  public String reason() {
    return reason;
  }

  public long raisedAt() {
    return raisedAt;
  }

  public long expiresAt() {
    return expiresAt;
  }

  /** How many of its requests the abuse limit has refused. */
  public long refusals() {
    return refusals.get();
  }

  /** How many it would have, while in shadow. */
  public long shadowRefusals() {
    return shadowRefusals.get();
  }

  /** Notes a request over the abuse limit, which keeps the flag active until then. */
  public void wentOver(boolean inShadow, long until) {
    (inShadow ? shadowRefusals : refusals).incrementAndGet();
    expiresAt = until;
  }

  boolean isActiveAt(long now) {
    return now < expiresAt;
  }
}
