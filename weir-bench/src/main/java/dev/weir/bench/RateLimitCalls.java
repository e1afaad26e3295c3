package dev.weir.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Peak load on Envoy's rate limit call, from h2load, which repeats one message. */
final class RateLimitCalls {
  private static final Pattern DATA = Pattern.compile("\\((\\d+)\\) data");

  /** Every answer is a 200. One that failed has no message, and a refusal's is far longer. */
  private static final int LEAST_PASS_BYTES = 230;

  private static final int MOST_PASS_BYTES = 245;

  private RateLimitCalls() {}

  static LoadResult run(ServerProcess server, Workload work, int seconds, Path folder)
      throws IOException, InterruptedException {
    String request =
        field(1, "weir")
            + descriptor("remote_address", "192.0.2.1")
            + descriptor("method", "GET")
            + descriptor("path", work.path(0))
            + descriptor("host", "shop.example")
            + descriptor("x-key", "key-0");
    String message = "\0\0\0\0" + (char) request.length() + request;
    Path body = Files.writeString(folder.resolve("call.bin"), message, ISO_8859_1);
    Path log = folder.resolve("h2load.log");
    Files.deleteIfExists(log);
    String output =
        BenchEnvironment.output(
            List.of(
                "h2load",
                "--clients=" + work.connections(),
                "--max-concurrent-streams=" + H2load.STREAMS,
                "--duration=" + seconds,
                "--header=content-type: application/grpc",
                "--header=te: trailers",
                "--data=" + body,
                "--log-file=" + log,
                server.url() + "/envoy.service.ratelimit.v3.RateLimitService/ShouldRateLimit"));
    LoadResult load = H2load.parse(output, Files.readAllLines(log), seconds * 1_000_000L);
    Matcher data = DATA.matcher(output);
    long each = data.find() ? Long.parseLong(data.group(1)) / load.requests() : 0;
    if (each < LEAST_PASS_BYTES || each > MOST_PASS_BYTES) {
      throw server.failure("did not pass the calls:\n" + output);
    }
    return load;
  }

  private static String descriptor(String key, String value) {
    return field(2, field(1, field(1, key) + field(2, value)));
  }

  /** A protobuf field of under 128 bytes, one char for each. */
  private static String field(int number, String bytes) {
    return "" + (char) (number << 3 | 2) + (char) bytes.length() + bytes;
  }
}
