package dev.weir.forecast;

/** A series that cannot be read or forecast. The message names the place and the cause. */
public final class SeriesException extends Exception {
  SeriesException(String message) {
    super(message);
  }
}
