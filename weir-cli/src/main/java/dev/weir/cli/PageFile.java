package dev.weir.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Where {@code --html} writes. It replaces an earlier page, and nothing else. */
final class PageFile {
  private static final String DOCTYPE = "<!doctype html";

  private final Path path;

  /**
   * Checks the place, before any long work.
   *
   * @param inputs the files that the command reads; {@code -} is standard input
   * @throws BadInputException if the page cannot or must not go there
   */
  PageFile(Path path, List<String> inputs) {
    this.path = path;
    Path folder = path.toAbsolutePath().getParent();
    if (path.toString().equals("-")) {
      throw failure("--html needs the name of a file");
    }
    if (folder == null || Files.isDirectory(path)) {
      throw failure("it is a folder");
    }
    if (!Files.isDirectory(folder)) {
      throw failure("there is no folder " + folder);
    }
    if (!Files.isWritable(Files.exists(path) ? path : folder)) {
      throw failure("permission denied");
    }
    try {
      if (Files.isRegularFile(path)) {
        requireReplaceable(inputs);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** A forgotten file name makes {@code --html} take the first of the logs for its own. */
  private void requireReplaceable(List<String> inputs) throws IOException {
    for (String name : inputs) {
      Path input = Path.of(name.equals("-") ? "/dev/stdin" : name);
      if (Files.exists(input) && Files.isSameFile(input, path)) {
        throw failure("it is an input; give --html another file");
      }
    }
    if (!path.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.html?")) {
      try (InputStream in = Files.newInputStream(path)) {
        String start = new String(in.readNBytes(DOCTYPE.length()), ISO_8859_1);
        if (!start.isEmpty() && !start.equalsIgnoreCase(DOCTYPE)) {
          throw failure("it exists and is not HTML; give --html another file");
        }
      }
    }
  }

  void write(String html) {
    try {
      Files.writeString(path, html);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private BadInputException failure(IOException e) {
    return failure(
        e instanceof AccessDeniedException
            ? "permission denied"
            : e instanceof FileSystemException named && named.getReason() != null
                ? named.getReason()
                : String.valueOf(e.getMessage()));
  }

  private BadInputException failure(String cause) {
    return new BadInputException(path + ": cannot be written: " + cause);
  }
}
