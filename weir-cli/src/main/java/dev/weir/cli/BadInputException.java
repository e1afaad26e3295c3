package dev.weir.cli;

/** A bad policy or input. The command ends with status 1 and prints the message, and no more. */
final class BadInputException extends RuntimeException {
  /** The message names the place and the cause, and may run to several lines. */
  BadInputException(String message) {
    super(message);
  }
}
