package dev.weir.cli;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A {@code weir} command that serves, in a JVM of its own with a 128 MB heap. */
record Server(Process process, URI url) implements AutoCloseable {
  static Server start(String... args) throws IOException {
    return start(List.of(), args);
  }

  static Server start(List<String> jvmOptions, String... args) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command = new ArrayList<>(List.of(java, "-Xmx128m"));
    command.addAll(jvmOptions);
    command.add("-cp");
    command.addAll(List.of(System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(List.of(args));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String line = new Server(process, null).awaitLine("Weir is listening on ");
    return new Server(process, URI.create(line.replaceAll(".* on (\\S+) .*", "$1")));
  }

  /** The next line of output that holds this text. */
  String awaitLine(String text) throws IOException {
    StringBuilder skipped = new StringBuilder();
    for (String line; (line = process.inputReader().readLine()) != null; skipped.append(line)) {
      if (line.contains(text)) {
        return line;
      }
    }
    throw new AssertionError("the command ended without '" + text + "': " + skipped);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
