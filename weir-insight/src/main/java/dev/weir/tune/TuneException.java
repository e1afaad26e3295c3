package dev.weir.tune;

/** The policy or the logs give nothing to learn from. The message is for the user. */
public final class TuneException extends RuntimeException {
  private static final long serialVersionUID = 1;

  TuneException(String message) {
    super(message);
  }
}
