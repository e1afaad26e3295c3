package dev.weir.bench.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * One application with Weir and one without, in one JVM, so that both run the same compiled code.
 * They take turns under wrk. The JIT compiler's threads are left out of the CPU time.
 */
final class StarterTrial {
  private static final int WARM_UP_ROUNDS = 18;
  private static final int ROUNDS = 7;
  private static final double MICROS_IN_A_TICK = 10_000;

  @RestController
  @EnableAutoConfiguration(
      excludeName = {
        "org.springframework.boot.tomcat.autoconfigure.reactive.TomcatReactiveWebServerAutoConfiguration",
        "org.springframework.boot.tomcat.autoconfigure.actuate.web.server.TomcatReactiveManagementContextAutoConfiguration"
      })
  static class HelloController {
    @GetMapping("/hello")
    String hello() {
      return "hello";
    }
  }

  private StarterTrial() {}

  static void run(WebApplicationType type) throws IOException {
    try (var bare = start(type, false);
        var guarded = start(type, true)) {
      double[] without = new double[ROUNDS];
      double[] added = new double[ROUNDS];
      for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        int i = Math.max(0, round);
        without[i] = microsForEachRequest(bare);
        added[i] = microsForEachRequest(guarded) - without[i];
      }
      System.out.printf(
          "%s, CPU us a request: bare %s, Weir adds %s%n",
          type, EmbeddedBench.summary(without), EmbeddedBench.summary(added));
    }
  }

  private static ConfigurableApplicationContext start(WebApplicationType type, boolean withWeir) {
    return new SpringApplicationBuilder(HelloController.class)
        .web(type)
        .properties(
            "weir.enabled=" + withWeir,
            "server.port=0",
            "server.address=127.0.0.1",
            "server.shutdown=immediate",
            "server.tomcat.max-keep-alive-requests=-1",
            "spring.main.banner-mode=off",
            "logging.level.root=error")
        .run();
  }

  private static double microsForEachRequest(ConfigurableApplicationContext app)
      throws IOException {
    String url = app.getEnvironment().resolvePlaceholders("http://127.0.0.1:${local.server.port}");
    long before = ticks();
    Process wrk = new ProcessBuilder("wrk", "-t1", "-c8", "-d1s", url + "/hello").start();
    String report = new String(wrk.getInputStream().readAllBytes());
    Matcher requests = Pattern.compile("(\\d+) requests in").matcher(report);
    if (!requests.find() || report.contains("Non-2xx")) {
      throw new IOException("wrk says: " + report);
    }
    return (ticks() - before) * MICROS_IN_A_TICK / Long.parseLong(requests.group(1));
  }

  private static long ticks() throws IOException {
    long ticks = ticks(Path.of("/proc/self"));
    try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
      for (Path thread : threads.toList()) {
        ticks -= Files.readString(thread.resolve("comm")).contains("Compiler") ? ticks(thread) : 0;
      }
    }
    return ticks;
  }

  private static long ticks(Path process) throws IOException {
    String stat = Files.readString(process.resolve("stat"));
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
    return Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
  }
}
