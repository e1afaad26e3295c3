package dev.weir.plugin.clients;

import dev.weir.plugin.SchemeProvider;
import java.io.IOException;

/**
 * Reads the named clients for a policy's {@code clients.sql}. Weir polls it, checks the rows, and
 * serves the last good ones while it fails.
 */
public interface ClientSource extends SchemeProvider {
  /**
   * Reads every client, on a thread that may block. A reload may start a second read beside one
   * that has not ended.
   *
   * @throws IOException if the rows are not complete. Weir discards them, and logs the message's
   *     first line without the URL and the password
   */
  void read(ClientQuery query, ClientSink rows) throws IOException;
}
