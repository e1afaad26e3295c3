package dev.weir.access;

/**
 * Why a request may not use its route. It holds nothing of the client's.
 *
 * @param rule the full name of the key that refused it, such as {@code orders/allow}
 * @param cause the rule's key that decided, such as {@code ips}, or what was wrong with the
 *     credentials
 */
public record AccessDenial(String rule, String cause) {}
