package dev.weir.engine.store;

import dev.weir.limit.Algorithm;
import dev.weir.limit.CounterStore;
import dev.weir.limit.KeySeed;
import dev.weir.limit.Period;
import dev.weir.limit.SharedKey;
import dev.weir.policy.Limit;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.StorePolicy;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The store that a policy's shared limits count in, and how every node names their keys. */
public record SharedStoreBinding(
    CounterStore store, KeySeed seed, StorePolicy.OnStoreFailure onFailure) {
  public static SharedStoreBinding of(CounterStore store, @Nullable StorePolicy sharing) {
    return sharing == null
        ? new SharedStoreBinding(store, KeySeed.ofFleet("", ""), StorePolicy.OnStoreFailure.LOCAL)
        : new SharedStoreBinding(
            store,
            KeySeed.ofFleet(sharing.settings().prefix(), sharing.secret()),
            sharing.onFailure());
  }

  public static SharedKey.CounterNamespace space(Limit limit, Period period) {
    String keyedBy =
        limit.per().stream().map(SharedStoreBinding::spelling).collect(Collectors.joining(","));
    ZoneId zone =
        limit.algorithm() == Algorithm.FIXED_WINDOW
            ? limit.timezone().normalized()
            : ZoneOffset.UTC;
    return new SharedKey.CounterNamespace(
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
