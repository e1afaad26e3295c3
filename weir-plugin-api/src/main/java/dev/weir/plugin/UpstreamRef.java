package dev.weir.plugin;

/**
 * An upstream that a filter's {@linkplain Setting#upstream setting} names.
 *
 * @param name the upstream's name in the policy
 * @param path the path and query that its URL was written with, or an empty string
 */
public record UpstreamRef(String name, String path) {}
