package dev.weir.plugin.discovery;

import org.jspecify.annotations.Nullable;

/**
 * Which registry to ask for which service, as an upstream's {@code discover} gives them.
 *
 * @param url without any credentials that it was written with, which are in {@code user} and {@code
 *     password}
 */
public record ServiceQuery(
    String url,
    String service,
    @Nullable String group,
    @Nullable String namespace,
    @Nullable String user,
    @Nullable String password) {
  /** Leaves out the URL and the credentials. */
  @Override
  public String toString() {
    return service;
  }
}
