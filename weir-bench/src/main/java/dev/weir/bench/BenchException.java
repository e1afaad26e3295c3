package dev.weir.bench;

/** The set-up is wrong, so any figure would be too. */
final class BenchException extends RuntimeException {
  BenchException(String message) {
    super(message);
  }
}
