package dev.weir.request;

/**
 * A range of addresses.
 *
 * @param bits the length of the prefix out of 128, so an IPv4 {@code /24} has 120
 */
public record Network(Address base, int bits) {}
