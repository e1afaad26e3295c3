package dev.weir.policy;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The bounds within which a limit's rate follows the forecast, as counts in the limit's period.
 *
 * @param history a file of past use to start from
 */
public record LearnSettings(long min, long max, @Nullable Path history) {
  public long bound(long count) {
    return Math.max(min, Math.min(max, count));
  }
}
