package dev.weir.plugin.clients;

import org.jspecify.annotations.Nullable;

/**
 * A client, or one more key of a client. Values are text, which Weir parses; null or blank is none.
 *
 * @param keyHash the SHA-256 of an API key, in hex
 */
public record ClientRecord(
    @Nullable String clientId,
    @Nullable String plan,
    @Nullable String baseLimit,
    @Nullable String weight,
    @Nullable String priority,
    @Nullable String keyHash) {}
