package dev.weir.gateway.admin;

import org.jspecify.annotations.Nullable;

/**
 * Where the serving policy came from, for {@code /api/status}. No text here may hold a secret.
 *
 * @param source such as a file's path
 * @param error why the newest change was not applied; null once a later one has been
 * @param errorAtMillis when that was, since the epoch
 */
public record PolicyStatus(
    @Nullable String source,
    @Nullable Long version,
    boolean writable,
    @Nullable String error,
    long errorAtMillis) {
  public static final PolicyStatus UNKNOWN = new PolicyStatus(null, null, false, null, 0);
}
