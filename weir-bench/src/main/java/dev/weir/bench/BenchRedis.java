package dev.weir.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A Redis server that saves nothing, on the core of the process that starts it. */
final class BenchRedis {
  /**
   * What a server has done, by its own account. Its CPU time is the one in {@code /proc}, but in
   * microseconds: under leases a whole round takes it only a few of the hundredths shown there.
   *
   * @param scripts script calls that succeeded
   * @param writes changes to keys
   */
  record RedisWork(double cpuMicros, double scripts, double writes) {
    static RedisWork parse(String info) {
      return new RedisWork(
          1e6 * sum(info, "used_cpu_(?:sys|user):"),
          sum(info, "cmdstat_eval\\w*:calls=") - sum(info, "cmdstat_eval.*failed_calls="),
          sum(info, "rdb_changes_since_last_save:"));
    }

    RedisWork since(RedisWork before) {
      return new RedisWork(
          cpuMicros - before.cpuMicros, scripts - before.scripts, writes - before.writes);
    }

    /** Whether Redis did its part. A gateway that loses it may go on answering 200 without it. */
    boolean accountsFor(long requests, BenchLimits.LimitStorage sharing) {
      // Requests of one call that happen to have the same key share a write.
      return scripts > 0
          && writes >= (sharing == BenchLimits.LimitStorage.EXACT ? 0.99 * requests : 1);
    }

    private static double sum(String info, String before) {
      return Pattern.compile("(?m)^" + before + "([\\d.]+)")
          .matcher(info)
          .results()
          .mapToDouble(found -> Double.parseDouble(found.group(1)))
          .sum();
    }
  }

  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final int port;
  private final Process process;

  /** Returns once the server answers. */
  BenchRedis(int port, Path home) throws IOException, InterruptedException {
    this.port = port;
    process =
        new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", "")
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("redis.log").toFile())
            .start();
    long started = System.nanoTime();
    while (true) {
      try {
        usage();
        return;
      } catch (BenchException notListening) {
        if (!process.isAlive() || System.nanoTime() - started > PATIENCE_NANOS) {
          throw new BenchException("Redis did not start. " + notListening.getMessage());
        }
        Thread.sleep(10);
      }
    }
  }

  int port() {
    return port;
  }

  RedisWork usage() throws IOException, InterruptedException {
    return RedisWork.parse(
        BenchEnvironment.output(List.of("redis-cli", "-p", "" + port, "info", "all")));
  }

  void stop() throws InterruptedException {
    process.destroy();
    process.waitFor();
  }
}
