package dev.weir.log;

/** A log that cannot be used at all. The message names the file and the cause. */
public final class LogException extends Exception {
  LogException(String message) {
    super(message);
  }
}
