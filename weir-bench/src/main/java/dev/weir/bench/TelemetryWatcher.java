package dev.weir.bench;

import dev.weir.bench.BenchLimits.MeasuredFeature;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Looks after a gateway that traces or logs: keeps its dashboard open while it is loaded, makes
 * sure that it drops nothing, and empties its log.
 */
record TelemetryWatcher(MeasuredFeature feature, int adminPort, Path home) {
  static final String ACCESS_LOG = "access.log";

  /** A run of load. */
  interface LoadRun {
    LoadResult load() throws IOException, InterruptedException;
  }

  LoadResult watch(LoadRun run) throws IOException, InterruptedException {
    ScheduledExecutorService browser = Executors.newSingleThreadScheduledExecutor();
    try {
      Future<?> polling = browser.scheduleAtFixedRate(this::poll, 0, 1, TimeUnit.SECONDS);
      LoadResult load = run.load();
      if (polling.isDone()) {
        throw new BenchException("The dashboard's calls to the admin port failed.");
      }
      return load;
    } finally {
      browser.shutdownNow();
    }
  }

  /** To be called outside the time that is measured. */
  void tidy() throws IOException {
    String kept =
        feature == MeasuredFeature.TRACED
            ? "weir_spans_total{result=\"exported\"}"
            : "weir_log_lines_total{log=\"access\"}";
    String page = get("/metrics");
    boolean dropped = page.lines().anyMatch(line -> line.matches("weir_.*dropped.* [1-9].*"));
    if (dropped || page.contains(kept + " 0.0")) {
      throw new BenchException("Spans or lines were dropped, or there were none:\n" + page);
    }
    Files.write(home.resolve(ACCESS_LOG), new byte[0]);
  }

  private void poll() {
    try {
      if (feature == MeasuredFeature.TRACED) {
        get("/api/status");
      }
    } catch (IOException e) {
      throw new BenchException(e.toString());
    }
  }

  private String get(String path) throws IOException {
    try (InputStream in = URI.create("http://127.0.0.1:" + adminPort + path).toURL().openStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
