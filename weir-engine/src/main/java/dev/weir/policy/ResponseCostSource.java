package dev.weir.policy;

/**
 * Where a response says what its call really cost.
 *
 * @param name a header's name in lower case, or a JSON pointer
 */
public record ResponseCostSource(UsageLocation kind, String name) {
  public enum UsageLocation {
    HEADER,
    JSON
  }
}
