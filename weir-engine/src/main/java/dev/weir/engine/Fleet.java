package dev.weir.engine;

import dev.weir.caller.KeySeed;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Period;
import dev.weir.limit.SharedKey;
import dev.weir.limit.Store;
import dev.weir.policy.Limit;
import dev.weir.policy.Sharing;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The store that a plan's shared limits count in, and how every node names their keys. */
record Fleet(Store store, KeySeed seed, Sharing.OnFailure onFailure) {
  static Fleet of(Store store, @Nullable Sharing sharing) {
    return sharing == null
        ? new Fleet(store, KeySeed.ofFleet("", ""), Sharing.OnFailure.LOCAL)
        : new Fleet(
            store,
            KeySeed.ofFleet(sharing.settings().prefix(), sharing.secret()),
            sharing.onFailure());
  }

  static SharedKey.Space space(Limit limit, Period period) {
    String keyedBy =
        Succession.key(limit).stream()
            .map(
                part ->
                    part.kind().name().toLowerCase(Locale.ROOT)
                        + (part.name().isEmpty() ? "" : ":" + part.name()))
            .collect(Collectors.joining(","));
    ZoneId zone =
        limit.algorithm() == Algorithm.FIXED_WINDOW
            ? limit.timezone().normalized()
            : ZoneOffset.UTC;
    return new SharedKey.Space(limit.fullName(), keyedBy, limit.algorithm(), period, zone);
  }
}
