package dev.weir.gateway.budget;

import dev.weir.request.IpAddress;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** How much of each resource each client holds, on one loop or on all. Immutable. */
final class ClientResourceUsage {
  private static final Resource[] RESOURCES = Resource.values();

  static final ClientResourceUsage NONE = new ClientResourceUsage(Map.of());

  private final Map<IpAddress, long[]> amounts;
  private final long[] most = new long[RESOURCES.length];

  private ClientResourceUsage(Map<IpAddress, long[]> amounts) {
    this.amounts = amounts;
    for (long[] held : amounts.values()) {
      Arrays.setAll(most, i -> Math.max(most[i], held[i]));
    }
  }

  static ClientResourceUsage of(Collection<HeldResources> holdings) {
    Map<IpAddress, long[]> amounts = new HashMap<>();
    for (HeldResources holding : holdings) {
      if (holding.client() != null) {
        long[] held = amounts.computeIfAbsent(holding.client(), c -> new long[RESOURCES.length]);
        Arrays.setAll(held, i -> held[i] + holding.amountOf(RESOURCES[i]));
      }
    }
    return new ClientResourceUsage(amounts);
  }

  static ClientResourceUsage sum(Collection<ClientResourceUsage> parts) {
    Map<IpAddress, long[]> amounts = new HashMap<>();
    for (ClientResourceUsage part : parts) {
      part.amounts.forEach(
          (client, held) -> amounts.merge(client, held, ClientResourceUsage::plus));
    }
    return new ClientResourceUsage(amounts);
  }

  private static long[] plus(long[] one, long[] other) {
    long[] sum = new long[one.length];
    Arrays.setAll(sum, i -> one[i] + other[i]);
    return sum;
  }

  long of(IpAddress client, Resource resource) {
    long[] held = amounts.get(client);
    return held == null ? 0 : held[resource.ordinal()];
  }

  /** Whether another client holds well over what this one would with one more. */
  boolean isLight(IpAddress client, Resource resource) {
    return 3 * (of(client, resource) + 1) <= 2 * most[resource.ordinal()];
  }

  /** The level to which cutting the clients that hold the most would free this much. */
  double levelThatFrees(long excess, Resource resource) {
    long[] held =
        amounts.values().stream().mapToLong(a -> a[resource.ordinal()]).sorted().toArray();
    long above = 0;
    for (int i = held.length - 1; i >= 0; i--) {
      above += held[i];
      double level = (double) (above - excess) / (held.length - i);
      if (level >= (i == 0 ? 0 : held[i - 1])) {
        return level;
      }
    }
    return 0;
  }
}
