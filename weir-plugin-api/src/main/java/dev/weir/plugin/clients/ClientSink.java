package dev.weir.plugin.clients;

import java.io.IOException;

/** Takes the rows of one read. Not thread-safe. */
public interface ClientSink {
  /**
   * Adds a row. Weir skips and reports one that is not valid.
   *
   * @throws IOException if there are too many, which must end the read
   */
  void add(ClientRecord row) throws IOException;

  /** Has Weir log once that something was left out. The text goes on from the word "skips". */
  void reportSkipped(String what);
}
