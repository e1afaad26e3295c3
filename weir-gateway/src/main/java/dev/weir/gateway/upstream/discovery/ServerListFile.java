package dev.weir.gateway.upstream.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.plugin.discovery.DiscoveredServer;
import dev.weir.policy.DiscoverySettings;
import dev.weir.policy.Upstream;
import dev.weir.state.PrivateFiles;
import dev.weir.state.StateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * An upstream's last servers, for a start while the registry is down. A line is a weight and a URL.
 */
record ServerListFile(Path path) {
  static ServerListFile in(Path stateDir, String upstream, DiscoverySettings settings) {
    String identity = upstream + '\n' + String.join("\n", settings.identities());
    return new ServerListFile(
        stateDir.resolve("servers").resolve(StateFiles.fileName(upstream, identity)));
  }

  /** Empty if there is no file. */
  List<Upstream.Server> read() throws IOException {
    List<DiscoveredServer> servers = new ArrayList<>();
    for (String line : Files.exists(path) ? Files.readAllLines(path) : List.<String>of()) {
      if (!line.matches("(10000|[1-9]\\d{0,3}) .+")) {
        throw new IOException("it is damaged");
      }
      String[] parts = line.split(" ", 2);
      servers.add(new DiscoveredServer(parts[1], Integer.parseInt(parts[0])));
    }
    return ServiceRegistryReader.check(servers).servers();
  }

  void write(List<Upstream.Server> servers) throws IOException {
    String text =
        servers.stream()
            .map(server -> server.weight() + " " + server.written() + "\n")
            .collect(joining());
    PrivateFiles.makeFolder(requireNonNull(path.getParent()));
    PrivateFiles.replace(path, PrivateFiles.draftOf(path), out -> out.write(text.getBytes(UTF_8)));
  }
}
