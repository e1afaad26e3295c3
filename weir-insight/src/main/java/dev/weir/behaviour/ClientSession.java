package dev.weir.behaviour;

/** One client's requests up to its next long pause. It grows until then. */
final class ClientSession {
  static final long PAUSE_MILLIS = 10 * 60_000;

  final long startMillis;
  long endMillis;
  long requests;

  ClientSession(long startMillis) {
    this.startMillis = startMillis;
    endMillis = startMillis;
  }

  long millis() {
    return endMillis - startMillis;
  }
}
