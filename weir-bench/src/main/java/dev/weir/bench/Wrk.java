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

  private Wrk() {}

  static Load parse(String output) {
    String line = output.substring(output.lastIndexOf("result ")).trim();
    long[] n = Arrays.stream(line.split(" ", -1)).skip(1).mapToLong(Long::parseLong).toArray();
    return new Load(n[0], n[1], n[2], n[3], n[4]);
  }

  static Load run(Server server, Workload work, int seconds, Path folder)
      throws IOException, InterruptedException {
    String requests =
        IntStream.range(0, Workload.KEYS)
            .mapToObj(key -> "'" + work.request(key).replace("\r\n", "\\r\\n") + "',")
            .collect(Collectors.joining("\n"));
    Path script = Files.writeString(folder.resolve("load.lua"), SCRIPT.formatted(requests));
    String output =
        Lab.output(
            List.of(
                "env",
                Tls.clientVariable(folder),
                "wrk",
                "--threads=1",
                "--timeout=10s",
                "--connections=" + work.connections(),
                "--duration=" + seconds + "s",
                "--script=" + script,
                server.url()));
    return parse(output);
  }
}
