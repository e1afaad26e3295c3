package dev.weir.gateway.kit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What version 0.1.0 stored, on a clock that stood at the tests' start. Never write it anew. */
public final class Released {
  private static final Path FOLDER = Path.of("../weir-gateway/src/test/resources/released-0.1.0");

  private Released() {}

  public static Path file(String name) {
    return FOLDER.resolve(name);
  }

  /** Copies all of it into this folder, where a gateway may change it. */
  public static void copyTo(Path target) throws IOException {
    try (Stream<Path> files = Files.walk(FOLDER)) {
      for (Path file : files.skip(1).toList()) {
        Files.copy(file, target.resolve(FOLDER.relativize(file)));
      }
    }
  }
}
