package dev.weir.gateway.metrics;

/** Which kind of fallback answered, as {@code Weir-Fallback} and the metrics name it. */
public enum FallbackKind {
  CACHE,
  UPSTREAM,
  QUEUE,
  RESPOND;

  private final String label = PrometheusSamples.label(this);

  public String label() {
    return label;
  }
}
