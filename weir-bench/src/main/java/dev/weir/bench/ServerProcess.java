package dev.weir.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.bench.ProcessStats.CpuTime;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** A running server, with its worker processes, and the work that it is there for. */
final class ServerProcess {
  private static final int PATIENCE_SECONDS = 60;

  private final BenchEntry entry;
  private final int port;
  private final SocketFactory sockets;
  private final @Nullable BenchRedis redis;
  private final Path log;
  private final Process process;
  private final long startNanos;

  /** Returns once the server has given its first answer. */
  ServerProcess(
      BenchEntry entry,
      int port,
      SocketFactory sockets,
      @Nullable BenchRedis redis,
      List<String> command,
      Path log)
      throws IOException, InterruptedException {
    this.entry = entry;
    this.port = port;
    this.sockets = sockets;
    this.redis = redis;
    this.log = log;
    long started = System.nanoTime();
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    awaitAnswer(started);
    startNanos = System.nanoTime() - started;
  }

  BenchEntry entry() {
    return entry;
  }

  int port() {
    return port;
  }

  String url() {
    return (entry.work().isSecure() ? "https" : "http") + "://127.0.0.1:" + port;
  }

  /** From being started to the end of its first answer. */
  long startNanos() {
    return startNanos;
  }

  CpuTime cpu() throws IOException {
    CpuTime total = new CpuTime(0, 0);
    for (ProcessHandle member : family()) {
      total = total.plus(new ProcessStats(member.pid()).cpu());
    }
    return total;
  }

  long residentBytes() throws IOException {
    long total = 0;
    for (ProcessHandle member : family()) {
      total += new ProcessStats(member.pid()).residentBytes();
    }
    return total;
  }

  /** What its Redis has done so far, or nothing if it has none. */
  BenchRedis.RedisWork redisUsage() throws IOException, InterruptedException {
    return redis == null ? new BenchRedis.RedisWork(0, 0, 0) : redis.usage();
  }

  /** What to add to its label. */
  String transportNote() throws IOException {
    return new ProcessStats(process.pid()).usesIoUring() ? " (io_uring)" : "";
  }

  /** Fails unless it gives the status and the body that its work calls for. */
  void verify() throws IOException {
    Workload work = entry.work();
    // Under a flood a key still gets one permit now and then, so the second answer is judged.
    ask();
    String answer = ask();
    if (!answer.startsWith("HTTP/1.1 " + work.expectedStatus())
        || !(work.flood()
            || work.isDecision()
            || bodyOf(answer).equals(BenchEnvironment.body(work.bodyBytes())))) {
      throw failure("gave a wrong answer:\n" + answer.substring(0, Math.min(600, answer.length())));
    }
  }

  /** Where the work calls for gzip, a body that is not so compressed reads as empty. */
  private String bodyOf(String response) throws IOException {
    int at = response.indexOf("\r\n\r\n") + 4;
    if (entry.work().rules().feature() != BenchLimits.MeasuredFeature.GZIP) {
      return response.substring(at);
    }
    if (!response.contains("Content-Encoding: gzip\r\n")) {
      return "";
    }
    StringBuilder chunks = new StringBuilder();
    while (at < response.length()) {
      int data = response.indexOf("\r\n", at) + 2;
      int end = data + Integer.parseInt(response.substring(at, data - 2), 16);
      chunks.append(response, data, end);
      at = end + 2;
    }
    byte[] gzip = chunks.toString().getBytes(ISO_8859_1);
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(gzip))) {
      return new String(in.readAllBytes(), ISO_8859_1);
    }
  }

  BenchException failure(String what) throws IOException {
    List<String> lines = Files.readAllLines(log);
    List<String> last = lines.subList(Math.max(0, lines.size() - 20), lines.size());
    return new BenchException(entry.label() + " " + what + "\n" + String.join("\n", last));
  }

  /** Stops it and its Redis. */
  void stop() throws InterruptedException {
    process.destroy();
    if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
      family().forEach(ProcessHandle::destroyForcibly);
    }
    if (redis != null) {
      redis.stop();
    }
  }

  private void awaitAnswer(long started) throws IOException, InterruptedException {
    while (process.isAlive()
        && System.nanoTime() - started < TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
      try {
        // A gateway may listen before it has reached Redis.
        if (!ask().startsWith("HTTP/1.1 503")) {
          return;
        }
        Thread.sleep(2);
      } catch (ConnectException notListeningYet) {
        Thread.sleep(2);
      }
    }
    throw failure("did not start.");
  }

  private String ask() throws IOException {
    try (Socket socket = sockets.createSocket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(PATIENCE_SECONDS * 1000);
      String request = entry.work().withConnections(1, false).request(0);
      socket.getOutputStream().write(request.getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }

  private List<ProcessHandle> family() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
  }
}
