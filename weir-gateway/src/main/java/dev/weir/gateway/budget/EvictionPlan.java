package dev.weir.gateway.budget;

import dev.weir.request.IpAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * Chooses what one loop gives up. What is nobody's goes first. Then the clients that hold the most
 * across all loops are cut towards a common level, and this loop takes its part of each cut.
 */
final class EvictionPlan {
  /** One client above the level, with its holdings on this loop in the order in which they go. */
  private static final class HeavyClient {
    final Iterator<HeldResources> holdings;

    /** What it holds on all loops for each unit that it holds here. */
    final double scale;

    double held;

    HeavyClient(List<HeldResources> holdings, long held, long heldHere) {
      this.holdings = holdings.iterator();
      this.held = (double) held;
      this.scale = (double) held / (double) heldHere;
    }
  }

  private EvictionPlan() {}

  /**
   * The holdings to evict.
   *
   * @param candidates those of this loop that may go
   * @param everywhere what each client holds on all loops, this one included
   */
  static List<HeldResources> choose(
      List<HeldResources> candidates,
      ClientResourceUsage everywhere,
      Resource resource,
      long excess) {
    List<HeldResources> chosen = new ArrayList<>();
    Map<IpAddress, List<HeldResources>> byClient = new HashMap<>();
    long left = excess;
    for (HeldResources holding : candidates) {
      long amount = holding.amountOf(resource);
      if (amount > 0 && holding.client() != null) {
        byClient.computeIfAbsent(holding.client(), client -> new ArrayList<>()).add(holding);
      } else if (amount > 0 && left > 0) {
        chosen.add(holding);
        left -= amount;
      }
    }
    if (left > 0) {
      cutHeavyClients(byClient, everywhere, resource, left, chosen);
    }
    return chosen;
  }

  private static void cutHeavyClients(
      Map<IpAddress, List<HeldResources>> byClient,
      ClientResourceUsage everywhere,
      Resource resource,
      long excess,
      List<HeldResources> chosen) {
    double level = everywhere.levelThatFrees(excess, resource);
    PriorityQueue<HeavyClient> heaviest =
        new PriorityQueue<>(Comparator.comparingDouble(client -> -client.held));
    double quota = 0;
    for (Map.Entry<IpAddress, List<HeldResources>> entry : byClient.entrySet()) {
      long held = everywhere.of(entry.getKey(), resource);
      if (held > level) {
        List<HeldResources> own = entry.getValue();
        own.sort(HeldResources.evictionOrder(resource));
        long here = own.stream().mapToLong(holding -> holding.amountOf(resource)).sum();
        HeavyClient client = new HeavyClient(own, held, here);
        quota += (held - level) / client.scale;
        heaviest.add(client);
      }
    }
    // The margin keeps a rounding error from costing one more holding.
    while (quota > 1e-6 && !heaviest.isEmpty()) {
      HeavyClient client = heaviest.remove();
      HeldResources next = client.holdings.next();
      chosen.add(next);
      quota -= (double) next.amountOf(resource);
      client.held -= (double) next.amountOf(resource) * client.scale;
      if (client.holdings.hasNext()) {
        heaviest.add(client);
      }
    }
  }
}
