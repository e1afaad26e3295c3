package dev.weir.gateway.override;

import dev.weir.json.StructuredOutput;
import java.util.Comparator;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An operator's last word on a subject: an override, or its lifting. Times are milliseconds since
 * the epoch, on the store's clock if there is one.
 *
 * @param value as JSON gives it; null for a lifting
 * @param by the address that it came from
 */
public record OverrideEntry(
    OverrideTarget subject,
    @Nullable Object value,
    long setAt,
    @Nullable Long expiresAt,
    String by) {
  /** How long one that has ended is kept, to beat the older word of a node that was cut off. */
  private static final long REMEMBERED_MILLIS = TimeUnit.DAYS.toMillis(7);

  /** Ties are broken alike on every node. */
  private static final Comparator<OverrideEntry> ORDER =
      Comparator.comparingLong(OverrideEntry::setAt)
          .thenComparing(
              ruling -> StructuredOutput.json(ruling.value) + ruling.expiresAt + ruling.by);

  static OverrideEntry later(OverrideEntry one, OverrideEntry other) {
    return one.equals(other) || ORDER.compare(one, other) >= 0 ? one : other;
  }

  boolean standsAt(long millis) {
    return value != null && millis < endsAt();
  }

  boolean isForgottenAt(long millis) {
    return millis - REMEMBERED_MILLIS > endsAt();
  }

  private long endsAt() {
    if (value == null) {
      return setAt;
    }
    return expiresAt == null ? Long.MAX_VALUE : expiresAt;
  }
}
