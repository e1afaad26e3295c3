package dev.weir.access;

import java.nio.file.Path;

/** A list of networks or passwords cannot be used. The fault quotes nothing from the file. */
public final class AccessFileException extends RuntimeException {
  private final transient Path file;
  private final String fault;

  AccessFileException(Path file, String fault) {
    super(file + " " + fault);
    this.file = file;
    this.fault = fault;
  }

  public Path file() {
    return file;
  }

  /** Goes on from the file's name, as in "does not exist". */
  public String fault() {
    return fault;
  }
}
