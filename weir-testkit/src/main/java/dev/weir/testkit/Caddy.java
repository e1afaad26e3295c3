package dev.weir.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real Caddy on loopback, with no admin endpoint and no certificates. */
public final class Caddy implements AutoCloseable {
  private final int port = Ports.free();
  private final Process process;

  /** Starts with these sites, in which PORT stands for its port. */
  public Caddy(Path folder, String sites) throws IOException {
    Files.writeString(
        folder.resolve("Caddyfile"),
        "{\n\tadmin off\n\tauto_https off\n\tdefault_bind 127.0.0.1\n}\n"
            + sites.replace("PORT", Integer.toString(port)));
    Path log = folder.resolve("caddy.log");
    ProcessBuilder builder =
        new ProcessBuilder("caddy", "run", "--config", "Caddyfile")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    List.of("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
        .forEach(name -> builder.environment().put(name, folder.toString()));
    process = builder.start();
    Await.until("Caddy listens", () -> !process.isAlive() || Ports.isListening(port));
    if (!process.isAlive()) {
      throw new IOException("Caddy did not start: " + Files.readString(log));
    }
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
