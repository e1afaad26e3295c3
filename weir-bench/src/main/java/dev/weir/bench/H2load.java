package dev.weir.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The peak load where wrk cannot give it: HTTP/2, and full handshakes, since wrk resumes sessions.
 * It cannot vary a header, so all of its requests have one key.
 */
final class H2load {
  static final int STREAMS = 8;

  /** Sizes a run of handshakes: given a duration, h2load never ends while it is reconnecting. */
  private static final int HANDSHAKES_A_SECOND = 1000;

  private static final Pattern FAILED = Pattern.compile("succeeded, (\\d+) failed");

  private H2load() {}

  static LoadResult run(ServerProcess server, Workload work, int seconds, Path folder)
      throws IOException, InterruptedException {
    boolean http2 = work.protocol() == Workload.ClientProtocol.HTTP2;
    Path log = folder.resolve("h2load.log");
    Files.deleteIfExists(log);
    List<String> command =
        new ArrayList<>(
            List.of(
                "h2load",
                "--clients=" + work.connections(),
                "--connection-inactivity-timeout=10",
                "--tls13-ciphers=" + BenchTls.CIPHER,
                "--groups=X25519",
                "--header=:authority: shop.example",
                "--header=x-key: key-0",
                "--log-file=" + log));
    command.addAll(
        http2
            ? List.of("--duration=" + seconds, "--max-concurrent-streams=" + STREAMS)
            : List.of(
                "--requests=" + seconds * HANDSHAKES_A_SECOND,
                "--h1",
                "--header=connection: close"));
    command.add(server.url() + work.path(0));
    long start = System.nanoTime();
    String output = BenchEnvironment.output(command);
    long micros = (System.nanoTime() - start) / 1000;
    String protocol = "Application protocol: " + (http2 ? "h2" : "http/1.1");
    if (!output.contains(protocol) || !output.contains("Cipher: " + BenchTls.CIPHER)) {
      throw server.failure("agreed on another protocol or cipher:\n" + output);
    }
    return parse(output, Files.readAllLines(log), micros);
  }

  /** Each line of the log has a request's start, its status and its microseconds. */
  static LoadResult parse(String output, List<String> log, long runMicros) {
    long[] micros = new long[log.size()];
    long refused = 0;
    for (int i = 0; i < micros.length; i++) {
      String[] columns = log.get(i).split("\t", -1);
      refused += columns[1].equals("200") ? 0 : 1;
      micros[i] = Long.parseLong(columns[2]);
    }
    Arrays.sort(micros);
    Matcher failed = FAILED.matcher(output);
    if (micros.length == 0 || !failed.find()) {
      throw new BenchException("h2load got no answer:\n" + output);
    }
    return new LoadResult(
        micros.length,
        runMicros,
        micros[(int) (micros.length * 0.99)],
        refused,
        Long.parseLong(failed.group(1)));
  }
}
