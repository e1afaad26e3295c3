package dev.weir.engine.limit;

/**
 * The terms on which another proxy asks about a request that it will serve itself. Weir sees no
 * body and no response, so the ticket leaves out each limit that needs one, and takes no probe and
 * no slot.
 *
 * @param hits how many requests it counts as. With 0 it is checked as one and counts as none; a
 *     negative number gives so many back, and always passes
 * @param mayWait whether the proxy that asks would wait for a request that is held. If not, that is
 *     refused
 * @param routable false if the proxy that asks has not told enough to choose a route by
 */
public record DecisionServiceQuery(long hits, boolean mayWait, boolean routable) {
  public static final DecisionServiceQuery DEFAULT = new DecisionServiceQuery(1, true, true);
}
