package dev.weir.gateway.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** A real client that has run to its end, with all that it printed. */
public record Program(int exit, String output) {
  public static Program run(List<String> command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Program(process.onExit().join().exitValue(), output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs curl, which heeds no settings of the machine's. */
  public static Program curl(String... arguments) {
    List<String> command = new ArrayList<>(List.of("curl", "-q", "-sS", "-m20", "--noproxy", "*"));
    command.addAll(List.of(arguments));
    return run(command);
  }
}
