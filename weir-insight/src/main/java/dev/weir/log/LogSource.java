package dev.weir.log;

import java.io.IOException;
import java.io.InputStream;

/**
 * A log's bytes, plain or gzipped, and the name that messages call it.
 *
 * @param reopens whether to close it after its first lines and open it again when its time comes,
 *     which lets thousands be read in little memory
 */
public record LogSource(String name, StreamOpener opener, boolean reopens) {
  /** Gives the bytes from the start. */
  public interface StreamOpener {
    InputStream open() throws IOException;
  }

  /** A stream that is read once, and that the client closes. */
  public LogSource(String name, InputStream bytes) {
    this(name, () -> bytes, false);
  }
}
