package dev.weir.plugin.clients;

import org.jspecify.annotations.Nullable;

/** Where the clients are and which to read, as the policy's {@code clients.sql} gives them. */
public record ClientQuery(
    String url, @Nullable String user, @Nullable String password, String query) {
  /** Leaves out the URL and the password. */
  @Override
  public String toString() {
    return query;
  }
}
