package dev.weir.bench;

import java.nio.file.Path;
import java.util.List;

/** Spring Cloud Gateway's runnable jar, with its {@code RequestRateLimiter} on Redis. */
record SpringGatewayContender(String name) implements Contender {
  static final SpringGatewayContender PEER = new SpringGatewayContender("spring");

  /** It has far more code to compile than Weir, and fewer requests a second to learn from. */
  @Override
  public int warmUpSeconds(int forJvm) {
    return 3 * forJvm;
  }

  @Override
  public String configuration(Workload work, GatewayPorts ports) {
    return """
    server: { address: 127.0.0.1, port: %d }
    logging.level.root: warn
    spring.main.banner-mode: "off"
    spring.data.redis: { host: 127.0.0.1, port: %d }
    spring.cloud.gateway.server.webflux.routes:
      - id: r0
        uri: http://127.0.0.1:%d
        predicates: [Path=/r0/**]
        filters:
          - name: RequestRateLimiter
            args:
              redis-rate-limiter.replenishRate: %d
              redis-rate-limiter.burstCapacity: %d
    """
        .formatted(
            ports.gateway(),
            ports.redis(),
            ports.backend(),
            BenchLimits.SHARED_RATE,
            BenchLimits.LARGE_BURST);
  }

  /** As Weir's launcher does, this turns off Netty's leak tracing. */
  @Override
  public List<String> command(Path configuration) {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Dreactor.netty.ioWorkerCount=1",
        "-Dio.netty.leakDetection.level=disabled",
        "-jar",
        System.getProperty("spring.jar"),
        "--spring.config.location=file:" + configuration + "[.yaml]");
  }
}
