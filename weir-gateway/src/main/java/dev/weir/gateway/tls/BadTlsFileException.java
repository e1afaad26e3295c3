package dev.weir.gateway.tls;

import java.io.IOException;
import java.nio.file.Path;

/** A certificate or key file that cannot be used. The message never quotes its content. */
final class BadTlsFileException extends IOException {
  final transient Path file;

  /** Goes on from the file's name, as in "does not exist". */
  final String fault;

  BadTlsFileException(Path file, String fault) {
    super(file + " " + fault);
    this.file = file;
    this.fault = fault;
  }
}
