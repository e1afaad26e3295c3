package dev.weir.gateway.upstream;

import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How long a server keeps an idle connection open. A request that crosses the server's close is
 * lost, so one that cannot be sent again takes only a connection that is well short of that time.
 *
 * <p>The evidence is the server's {@code Keep-Alive} header, the connections that it has left open,
 * and those that it has closed. A close may also be a restart, so longer survivals overrule it.
 *
 * <p>All loops share it without a lock; a lost update is made good by the next observation.
 */
final class IdleTimeoutEstimate {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  /** The shortest timeout among common servers. */
  private static final long ASSUMED_NANOS = 2 * SECOND;

  private static final long UNKNOWN = Long.MAX_VALUE;
  private static final Pattern TIMEOUT =
      Pattern.compile("(?i)(?:^|[,;\\s])timeout\\s*=\\s*\"?(\\d{1,6})");

  /** The longest that a connection has stayed open, since the server last closed one. */
  private volatile long survived = ASSUMED_NANOS;

  /** The earliest close. A server that sweeps for idle connections closes most of them later. */
  private volatile long earliestClose = UNKNOWN;

  void onStillOpen(long idleNanos) {
    if (idleNanos > survived) {
      survived = idleNanos;
      if ((idleNanos - SECOND) / 2 > earliestClose) {
        earliestClose = UNKNOWN;
      }
    }
  }

  void onClosedByServer(long idleNanos) {
    survived = idleNanos;
    // A restart closes connections of any age, and must not stop their reuse for seconds.
    earliestClose = Math.min(earliestClose, Math.max(idleNanos, ASSUMED_NANOS));
  }

  /** Whether the server is known to keep a connection for well over this time. */
  boolean isSafe(long idleNanos, @Nullable String keepAliveHeader) {
    long timeout = Math.min(earliestClose, announced(keepAliveHeader, survived));
    return idleNanos <= withMargin(timeout);
  }

  /** Whether the server has said that it closes a connection at about this time. */
  static boolean isAnnouncedToClose(long idleNanos, @Nullable String keepAliveHeader) {
    return idleNanos > withMargin(announced(keepAliveHeader, UNKNOWN));
  }

  private static long withMargin(long timeout) {
    return timeout - Math.max(timeout / 4, Math.min(SECOND, timeout / 2));
  }

  private static long announced(@Nullable String keepAliveHeader, long otherwise) {
    if (keepAliveHeader == null) {
      return otherwise;
    }
    Matcher timeout = TIMEOUT.matcher(keepAliveHeader);
    long seconds = timeout.find() ? Long.parseLong(timeout.group(1)) : 0;
    return seconds == 0 ? otherwise : seconds * SECOND;
  }
}
