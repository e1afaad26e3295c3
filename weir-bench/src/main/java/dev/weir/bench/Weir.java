package dev.weir.bench;

import java.nio.file.Path;
import java.util.List;

/** Weir as its launcher starts it. It also runs a breaker, its metrics and its headers. */
record Weir(String name, String transport) implements Contender {
  static final Weir BEST = new Weir("weir", "auto");
  static final Weir EPOLL = new Weir("weir-epoll", "epoll");

  @Override
  public boolean warmsSlowly() {
    return true;
  }

  @Override
  public String configuration(Workload work, int port, int backendPort) {
    StringBuilder policy =
        new StringBuilder(
            """
            listen: { address: "127.0.0.1:%1$d"%6$s }
            threads: 1
            transport: %2$s
            admin: false
            limits:
              total: { %3$s }
              address: { per: ip, %3$s }
              key: { per: "header:X-Key", %4$s }
            upstreams:
              backend: { servers: ["http://127.0.0.1:%5$d"] }
            routes:
            """
                .formatted(
                    port,
                    transport,
                    work.counting(),
                    work.flood() ? "rate: 1/min, algorithm: token-bucket" : work.counting(),
                    backendPort,
                    work.isSecure() ? ", tls: { cert: " + Tls.FILE + " }" : ""));
    for (int route = 0; route < work.routes(); route++) {
      policy.append("  r%1$d: { path: /r%1$d/**, to: backend, breaker: {} }\n".formatted(route));
    }
    return policy.toString();
  }

  @Override
  public List<String> command(Path configuration) {
    return List.of(System.getProperty("weir.launcher"), "run", configuration.toString());
  }
}
