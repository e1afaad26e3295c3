package dev.weir.cli.demo;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder for the demo's policy and its history, so that edits leave nothing behind. */
public final class DemoFolder implements AutoCloseable {
  private final Path folder;

  public DemoFolder() throws IOException {
    folder = Files.createTempDirectory("weir-demo");
  }

  public Path resolve(String name) {
    return folder.resolve(name);
  }

  @Override
  public void close() {
    delete();
  }

  public void delete() {
    try (Stream<Path> all = Files.walk(folder)) {
      all.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException gone) {
      // Somebody has cleared it already.
    }
  }
}
