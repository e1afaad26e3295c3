package dev.weir.identity;

/**
 * One part of a request's key, for people to read.
 *
 * @param source as a policy writes it, such as {@code header:X-User}
 * @param value what is counted, or what stands in for it and why; never a possible secret
 */
public record LimitKeyPart(String source, String value) {}
