package dev.weir.testkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;

/** A real nginx, in the foreground, with all of its files in one folder. */
public final class Nginx implements AutoCloseable {
  private final int port = Ports.free();
  private final Process process;

  /** Starts with this content for the {@code http} block, in which PORT stands for its port. */
  public Nginx(Path folder, String http) throws IOException {
    String temporary =
        java.util.stream.Stream.of("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
            .map(kind -> kind + "_temp_path " + kind + ";")
            .collect(Collectors.joining(" "));
    Files.writeString(
        folder.resolve("nginx.conf"),
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; %s %s }"
            .formatted(temporary, http.replace("PORT", Integer.toString(port))));
    // Debian keeps it outside an ordinary user's PATH.
    String start = "PATH=$PATH:/usr/sbin exec nginx -e stderr -p \"$PWD\" -c nginx.conf";
    Path log = folder.resolve("nginx.log");
    process =
        new ProcessBuilder("sh", "-c", start)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Await.until("nginx listens", () -> !process.isAlive() || Ports.isListening(port));
    if (!process.isAlive()) {
      throw new IOException("nginx did not start: " + Files.readString(log));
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
