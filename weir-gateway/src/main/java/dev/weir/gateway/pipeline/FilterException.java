package dev.weir.gateway.pipeline;

/** A filter has thrown, or has failed what it was waiting for. */
public final class FilterException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String filter;

  public FilterException(String filter, Throwable cause) {
    super(filter, cause, false, false);
    this.filter = filter;
  }

  public String filter() {
    return filter;
  }
}
