package dev.weir.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.testkit.RabbitServer;
import dev.weir.testkit.Redis;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Everything that a soak starts, on loopback. It all ends with this JVM. */
final class Site {
  final Ledger ledger = new Ledger();
  final Path folder = Files.createTempDirectory("weir-soak");
  final Redis redis = Redis.start();
  final RabbitServer broker = new RabbitServer(Files.createTempDirectory("weir-rabbit"), "");
  final Map<String, Backend> backends = new HashMap<>();
  final List<Gateway> gateways = new ArrayList<>();

  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory());
  private final SslContext http1Tls;
  private final SslContext http2Tls;

  Site(Path launcher, String transport, boolean sabotage) throws IOException, InterruptedException {
    String request =
        "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
            + " -subj /CN=soak.example -keyout key.pem -out cert.pem";
    new ProcessBuilder(request.split(" ")).directory(folder.toFile()).start().waitFor();
    http1Tls = tls("http/1.1");
    http2Tls = tls("h2");
    Map<String, String> variables = new HashMap<>();
    for (String name : List.of("A", "B", "H2", "FRAIL")) {
      Backend backend =
          new Backend(loops, name.equals("H2"), () -> new Answering(ledger, sabotage));
      backends.put(name, backend);
      variables.put(name, backend.url());
    }
    variables.put("REDIS", redis.url());
    variables.put("AMQP", broker.url());
    variables.put("TRANSPORT", transport);
    variables.put("WEIR_JAVA_OPTS", Gateway.JVM);
    if (sabotage) {
      Sabotage.prepare(folder, variables);
    }
    broker.start();
    for (int number = 1; number <= 2; number++) {
      gateways.add(new Gateway(number, launcher, folder, policy(1), variables));
    }
    for (Gateway gateway : gateways) {
      gateway.awaitReady();
    }
  }

  /** Each {@code spin} has other weights, and an upstream that the others lack. */
  static String policy(int spin) throws IOException {
    try (InputStream in = Site.class.getResourceAsStream("weir.yaml")) {
      return new String(in.readAllBytes(), UTF_8).replace("SPIN", "" + spin);
    }
  }

  Wire connect(Gateway gateway, boolean tls, boolean http2) {
    return tls
        ? Wire.open(loops, gateway.tlsPort, http2 ? http2Tls : http1Tls, http2)
        : Wire.open(loops, gateway.port, null, http2);
  }

  private SslContext tls(String protocol) throws IOException {
    return SslContextBuilder.forClient()
        .trustManager(folder.resolve("cert.pem").toFile())
        .endpointIdentificationAlgorithm(null)
        .applicationProtocolConfig(
            new ApplicationProtocolConfig(
                Protocol.ALPN,
                SelectorFailureBehavior.NO_ADVERTISE,
                SelectedListenerFailureBehavior.ACCEPT,
                protocol))
        .build();
  }
}
