package dev.weir.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The peak load: each connection sends its next request as soon as the last is answered. */
final class Wrk {
  /** Requests are built beforehand and answers are not read, so wrk stays cheap. */
  private static final String SCRIPT =
      """
      local requests = {
      %s
      }
      local next = 0
      function request()
        next = next %% #requests + 1
        return requests[next]
      end
      function done(summary, latency)
        local errors = summary.errors
        print(string.format("result %%d %%d %%d %%d %%d", summary.requests, summary.duration,
          latency:percentile(99), errors.status,
          errors.connect + errors.read + errors.write + errors.timeout))
      end
      """;

  /**
   * One run.
   *
   * @param refused answers with a status of 400 or more
   * @param broken connections that failed or timed out
   */
  record Result(long requests, long micros, long p99Micros, long refused, long broken) {
    static Result parse(String output) {
      String line = output.substring(output.lastIndexOf("result ")).trim();
      long[] n = Arrays.stream(line.split(" ", -1)).skip(1).mapToLong(Long::parseLong).toArray();
      return new Result(n[0], n[1], n[2], n[3], n[4]);
    }

    double perSecond() {
      return requests * 1e6 / micros;
    }

    /** Whether this is what the work calls for. A flood's keys each get a permit a minute. */
    boolean fits(Workload work) {
      long mayPass = Workload.KEYS * (1 + micros / 60_000_000);
      boolean statuses = work.flood() ? refused > 0 && requests - refused <= mayPass : refused == 0;
      return requests > 0 && broken == 0 && statuses;
    }
  }

  private Wrk() {}

  static Result run(Server server, int seconds, Path folder)
      throws IOException, InterruptedException {
    Workload work = server.entry().work();
    String requests =
        IntStream.range(0, Workload.KEYS)
            .mapToObj(key -> "'" + work.request(key).replace("\r\n", "\\r\\n") + "',")
            .collect(Collectors.joining("\n"));
    Path script = Files.writeString(folder.resolve("load.lua"), SCRIPT.formatted(requests));
    String output =
        Lab.output(
            List.of(
                "wrk",
                "--threads=1",
                "--timeout=10s",
                "--connections=" + work.connections(),
                "--duration=" + seconds + "s",
                "--script=" + script,
                "http://127.0.0.1:" + server.port()));
    Result result = Result.parse(output);
    if (!result.fits(work)) {
      throw server.failure("should have answered " + work.expectedStatus() + ":\n" + output);
    }
    server.verify();
    return result;
  }
}
