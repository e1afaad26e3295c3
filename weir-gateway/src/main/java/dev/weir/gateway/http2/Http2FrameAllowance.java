package dev.weir.gateway.http2;

import java.util.concurrent.TimeUnit;

/**
 * How many frames a peer may still send that cost work and serve no request. It grows back with
 * time and with real traffic, so a busy peer that pings or cancels as it goes never runs out.
 */
final class Http2FrameAllowance {
  private static final long REGAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final long most;
  private long left;
  private long regainedAt;

  Http2FrameAllowance(int maxStreams, long now) {
    most = Math.max(1000, 4L * maxStreams);
    left = most;
    regainedAt = now;
  }

  void earn(long frames) {
    left = Math.min(most, left + frames);
  }

  /** Takes one frame's worth, or says that there is none. */
  boolean spend(long now) {
    long regained = (now - regainedAt) / REGAIN_NANOS;
    regainedAt += regained * REGAIN_NANOS;
    earn(regained);
    return --left >= 0;
  }
}
