package dev.weir.behaviour;

import dev.weir.log.LogEntry;

/**
 * One answered request.
 *
 * @param client any name that is the same for all of one client's requests
 * @param path the canonical path, in lower case and with no query
 * @param status 0 if it is not known
 */
public record ObservedRequest(
    String client, long epochMillis, String method, String path, int status) {
  public static ObservedRequest of(String client, LogEntry entry, String path) {
    return new ObservedRequest(client, entry.epochMillis(), entry.method(), path, entry.status());
  }

  /** Whether the answer blames the client. A 429 is some limit's doing, and 499 is a hang-up. */
  boolean isError() {
    return status >= 400 && status < 499 && status != 429;
  }
}
