package dev.weir.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** The peak load: each connection sends its next request as soon as the last is answered. */
final class Wrk {
  /** Requests are built beforehand and answers are not read, so wrk stays cheap. */
  private static final String IN_TURN =
      """
      local requests = {
      %s
      }
      local next = 0
      function request()
        next = next %% #requests + 1
        return requests[next]
      end
      """;

  /** Unseeded, every run would draw the same keys. */
  private static final String AT_RANDOM =
      """
      math.randomseed(os.time())
      function request()
        local key = math.random(0, %d - 1)
        return %s
      end
      """;

  /** Goes a little way round again, so that the last keys are answered before it exits. */
  private static final String EACH_KEY =
      """
      local sent = 0
      function request()
        sent = sent + 1
        if sent > %1$d + 1000 then os.exit(0) end
        local key = sent %% %1$d
        return %2$s
      end
      """;

  /** Each run opens its connections anew, so with many it is longer, to make that a small share. */
  private static final int CONNECTIONS_A_SECOND = 1000;

  private static final int MOST_FILL_SECONDS = 600;

  private static final String REPORT =
      """
      function done(summary, latency)
        local errors = summary.errors
        print(string.format("result %d %d %d %d %d", summary.requests, summary.duration,
          latency:percentile(99), errors.status,
          errors.connect + errors.read + errors.write + errors.timeout))
      end
      """;

  private Wrk() {}

  static LoadResult parse(String output) {
    String line = output.substring(output.lastIndexOf("result ")).trim();
    long[] n = Arrays.stream(line.split(" ", -1)).skip(1).mapToLong(Long::parseLong).toArray();
    return new LoadResult(n[0], n[1], n[2], n[3], n[4]);
  }

  static LoadResult run(ServerProcess server, Workload work, int seconds, Path folder)
      throws IOException, InterruptedException {
    String requests =
        work.hasManyKeys()
            ? AT_RANDOM.formatted(work.keys(), underKey(work))
            : IN_TURN.formatted(
                work.requests().map(Wrk::quoted).collect(Collectors.joining(",\n")));
    int toConnect = work.connections() / CONNECTIONS_A_SECOND;
    return parse(output(server, work, requests + REPORT, seconds + toConnect, folder));
  }

  /** Sends a request under each key. */
  static void fill(ServerProcess server, Workload work, Path folder)
      throws IOException, InterruptedException {
    String script = EACH_KEY.formatted(work.keys(), underKey(work));
    if (output(server, work, script, MOST_FILL_SECONDS, folder).contains("Requests/sec")) {
      throw server.failure("did not get through its keys.");
    }
  }

  /** Lua for the request under the variable {@code key}. */
  private static String underKey(Workload work) {
    return quoted(work.request(0)).replace("key-0", "key-' .. key .. '");
  }

  private static String quoted(String request) {
    return "'" + request.replace("\r\n", "\\r\\n") + "'";
  }

  private static String output(
      ServerProcess server, Workload work, String lua, int seconds, Path folder)
      throws IOException, InterruptedException {
    Path script = Files.writeString(folder.resolve("load.lua"), lua);
    return BenchEnvironment.output(
        List.of(
            "env",
            BenchTls.clientVariable(folder),
            "wrk",
            "--threads=1",
            "--timeout=30s",
            "--connections=" + work.connections(),
            "--duration=" + seconds + "s",
            "--script=" + script,
            server.url()));
  }
}
