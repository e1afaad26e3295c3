package dev.weir.overload;

import java.util.Comparator;
import java.util.Iterator;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The calls that wait for a slot: the highest priority first, and in it the lightest client. */
final class ConcurrencyWaitQueue {
  static final int MAX_WAITING = 10_000;

  /** Only the priorities that have calls or pressure. */
  private final NavigableMap<Integer, SamePriorityWaiters> tiers =
      new TreeMap<>(Comparator.reverseOrder());

  private final ClientConcurrencyShares shares = new ClientConcurrencyShares();
  private int size;

  int size() {
    return size;
  }

  /** Adds a call, and tells whether its priority is being shed. */
  boolean add(ConcurrencySlot pass) {
    SamePriorityWaiters tier = tiers.computeIfAbsent(pass.priority, SamePriorityWaiters::new);
    pass.level = shares.level(pass.client);
    tier.add(pass);
    shares.addWaiting(pass.client, 1);
    size++;
    return tier.isShedding();
  }

  SamePriorityWaiters remove(ConcurrencySlot pass) {
    SamePriorityWaiters tier = tiers.computeIfAbsent(pass.priority, SamePriorityWaiters::new);
    tier.remove(pass);
    shares.addWaiting(pass.client, -1);
    size--;
    return tier;
  }

  /** Offers a free slot to each priority in turn, and gives the call that should take it. */
  @Nullable ConcurrencySlot best() {
    if (tiers.isEmpty()) {
      return null;
    }
    for (Iterator<SamePriorityWaiters> each = tiers.values().iterator(); each.hasNext(); ) {
      SamePriorityWaiters tier = each.next();
      if (!tier.isEmpty()) {
        return tier.best();
      }
      tier.noteSpareSlot(size > 0);
      if (tier.isAtRest()) {
        each.remove();
      }
    }
    return null;
  }

  /** The call to shed first. The queue must not be empty. */
  ConcurrencySlot worst() {
    for (SamePriorityWaiters tier : tiers.descendingMap().values()) {
      if (!tier.isEmpty()) {
        return tier.worst();
      }
    }
    throw new IllegalStateException("No call is waiting");
  }

  void admitted(ConcurrencySlot pass, int limit) {
    shares.admitted(pass.client, limit);
  }
}
