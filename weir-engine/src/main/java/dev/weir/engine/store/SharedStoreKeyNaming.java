package dev.weir.engine.store;

import dev.weir.limit.Algorithm;
import dev.weir.limit.CounterStore;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.Period;
import dev.weir.limit.SharedCounterKey;
import dev.weir.policy.Limit;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.StorePolicy;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The store that a policy's shared limits count in, and how every node names their keys. */
public record SharedStoreKeyNaming(
    CounterStore store, KeyHashSeed seed, StorePolicy.OnStoreFailure onFailure) {
  public static SharedStoreKeyNaming of(CounterStore store, @Nullable StorePolicy sharing) {
    return sharing == null
        ? new SharedStoreKeyNaming(
            store, KeyHashSeed.ofFleet("", ""), StorePolicy.OnStoreFailure.LOCAL)
        : new SharedStoreKeyNaming(
            store,
            KeyHashSeed.ofFleet(sharing.settings().prefix(), sharing.secret()),
            sharing.onFailure());
  }

  public static SharedCounterKey.CounterNamespace space(Limit limit, Period period) {
    String keyedBy =
        limit.per().stream().map(SharedStoreKeyNaming::spelling).collect(Collectors.joining(","));
    ZoneId zone =
        limit.algorithm() == Algorithm.FIXED_WINDOW
            ? limit.timezone().normalized()
            : ZoneOffset.UTC;
    return new SharedCounterKey.CounterNamespace(
        limit.fullName(), keyedBy, limit.algorithm(), period, zone);
  }

  private static String spelling(RequestAttribute part) {
    String name =
        part.kind() == RequestAttribute.AttributeKind.HEADER
            ? part.name().toLowerCase(Locale.ROOT)
            : part.name();
    return part.kind().name().toLowerCase(Locale.ROOT) + (name.isEmpty() ? "" : ":" + name);
  }
}
