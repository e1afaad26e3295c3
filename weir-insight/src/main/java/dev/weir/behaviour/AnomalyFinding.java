package dev.weir.behaviour;

import java.util.List;

/**
 * A client that stands out, or several that do so in the same way.
 *
 * @param clients the busiest first
 * @param suspect whether it stands out enough to be limited
 * @param score how far it stands out; 1 or more is enough
 * @param requests those of the runs that stood out
 * @param reason plain words, in printable ASCII
 */
public record AnomalyFinding(
    List<String> clients, boolean suspect, double score, long requests, String reason) {}
