package dev.weir.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Where {@code --html} writes. It replaces an earlier page, and nothing else. */
final class HtmlOutputFile extends OutputFile {
  private static final String DOCTYPE = "<!doctype html";

  HtmlOutputFile(Path path, List<String> inputs) {
    super(path, "--html", inputs);
    // A forgotten file name makes --html take the first of the logs for its own.
    if (Files.isRegularFile(path)
        && !path.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.html?")) {
      try (InputStream in = Files.newInputStream(path)) {
        String start = new String(in.readNBytes(DOCTYPE.length()), ISO_8859_1);
        if (!start.isEmpty() && !start.equalsIgnoreCase(DOCTYPE)) {
          throw failure(path, "it exists and is not HTML; give --html another file");
        }
      } catch (IOException e) {
        throw failure(path, e);
      }
    }
  }

  void write(String html) {
    try {
      Files.writeString(path, html);
    } catch (IOException e) {
      throw failure(path, e);
    }
  }
}
