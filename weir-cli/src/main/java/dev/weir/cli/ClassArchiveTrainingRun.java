package dev.weir.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.source.FilePolicySource;
import dev.weir.gateway.source.PolicyRejectedException;
import dev.weir.gateway.source.PolicyReloader;
import dev.weir.time.Clock;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Does a little of the everyday work, so that the launcher learns which classes to put in its
 * archive. It writes only to the folder that it is given, and talks only to itself, on loopback.
 */
final class ClassArchiveTrainingRun {
  private static final int PATIENCE_MILLIS = 60_000;
  private static final String POLICY =
      """
      listen: 127.0.0.1:0
      admin: { listen: "127.0.0.1:0" }
      routes:
        api:
          path: /**
          to: http://127.0.0.1:%d
          limits:
            all: { rate: 100/s, burst: 10 }
            per-ip: { per: ip, rate: 1/min }
          breaker: {}
      """;
  private static final String LOG =
      "192.0.2.1 - - [01/Jan/2026:00:00:00 +0000] \"GET / HTTP/1.1\" 200 2 \"-\" \"curl\"\n";
  private static final String REQUEST = "GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n";
  private static final String RESPONSE = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

  private ClassArchiveTrainingRun() {}

  public static void main(String[] args) throws IOException, PolicyRejectedException {
    play(Path.of(args[0]));
    System.exit(0);
  }

  private static void play(Path folder) throws IOException, PolicyRejectedException {
    Terminal terminal =
        new Terminal(InputStream.nullInputStream(), System.out, System.err, Map.of());
    try (ServerSocket backend = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      backend.setSoTimeout(PATIENCE_MILLIS);
      String text = POLICY.replace("%d", Integer.toString(backend.getLocalPort()));
      Path policy = Files.writeString(folder.resolve("weir.yaml"), text);
      Path log = Files.writeString(folder.resolve("access.log"), LOG.repeat(2));
      Main.run(terminal, "--help");
      Main.run(terminal, "check", policy.toString());
      Main.run(terminal, "explain", policy.toString(), "GET", "/");
      Main.run(terminal, "replay", policy.toString(), log.toString());
      Path state = DefaultStateDir.ofFile(policy, Map.of("XDG_STATE_HOME", folder.toString()));
      FilePolicySource source = new FilePolicySource(policy, state, Clock.system());
      try (PolicyReloader served =
          PolicyReloader.start(source, name -> null, Clock.system(), state)) {
        GatewayRunner.learnFrom(served.gateway());
        GatewayRunner.announce(served.gateway(), terminal.out());
        passOneAndRefuseOne(served.gateway(), backend);
      }
    }
  }

  private static void passOneAndRefuseOne(Gateway gateway, ServerSocket backend)
      throws IOException {
    try (Socket client = ask(gateway);
        Socket forwarded = backend.accept()) {
      forwarded.getOutputStream().write(RESPONSE.getBytes(UTF_8));
      client.getInputStream().transferTo(System.out);
    }
    try (Socket client = ask(gateway)) {
      client.getInputStream().transferTo(System.out);
    }
  }

  private static Socket ask(Gateway gateway) throws IOException {
    Socket client = new Socket(InetAddress.getLoopbackAddress(), gateway.addresses().get(0).port());
    client.setSoTimeout(PATIENCE_MILLIS);
    client.getOutputStream().write(REQUEST.getBytes(UTF_8));
    return client;
  }
}
