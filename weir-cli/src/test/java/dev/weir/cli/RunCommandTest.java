package dev.weir.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RunCommandTest {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private HttpServer backend;
  @TempDir Path folder;

  @BeforeEach
  void startBackend() throws IOException {
    backend = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    backend.createContext("/", exchange -> exchange.sendResponseHeaders(204, -1));
    backend.setExecutor(threads);
    backend.start();
  }

  @AfterEach
  void stopBackend() {
    backend.stop(0);
    threads.shutdownNow();
  }

  private String backendUrl() {
    return "http://127.0.0.1:" + backend.getAddress().getPort();
  }

  private Path policy(String text) throws IOException {
    return Files.writeString(
        folder.resolve("weir.yaml"), "listen: 127.0.0.1:0\nadmin: false\n" + text);
  }

  private HttpResponse<String> get(URI url) throws Exception {
    return client.send(HttpRequest.newBuilder(url).build(), BodyHandlers.ofString());
  }

  @Test
  void optionsAloneLimitEachAddressAndSigtermEndsCleanly() throws Exception {
    try (Server weir =
        Server.start("run", "--to", backendUrl(), "--limit", "1/h", "--listen", "127.0.0.1:0")) {
      assertThat(get(weir.url()).statusCode()).isEqualTo(204);
      assertThat(get(weir.url()).statusCode()).isEqualTo(429);
      weir.process().toHandle().destroy();
      assertThat(weir.process().waitFor()).isZero();
    }
  }

  @Test
  void anEditIsAppliedAndABadOneIsReportedAtItsLine() throws Exception {
    try (Server weir =
        Server.start("run", policy("routes: { a: { respond: { text: one } } }").toString())) {
      policy("routes: { a: { respnd: { text: two } } }");
      assertThat(weir.awaitLine("weir.yaml:3:16:")).contains("respond");
      assertThat(get(weir.url()).body()).isEqualTo("one");
      policy("routes: { a: { respond: { text: two } } }");
      weir.awaitLine("Reloaded");
      assertThat(get(weir.url()).body()).isEqualTo("two");
    }
  }

  @Test
  void outputThatNobodyReadsHoldsUpNoRequestAndIsWholeByTheEnd() throws Exception {
    String routes =
        "routes: { a: { respond: { text: ok } }, b: { path: /b, to: 'http://127.0.0.1:%d' } }";
    Path file = policy("access_log: stderr\n" + routes.formatted(Ports.free()));
    try (Server weir = Server.start("run", file.toString())) {
      for (int i = 0; i < 100; i++) {
        get(weir.url().resolve("/" + "x".repeat(4000)));
      }
      InputStream pipe = weir.process().getInputStream();
      Await.until("the pipe fills", () -> waitingIn(pipe) > 48_000);
      // The loop that finds the server down logs it.
      assertThat(get(weir.url().resolve("/b")).statusCode()).isEqualTo(502);
      weir.process().toHandle().destroy();
      assertThat(weir.process().inputReader().lines().toList())
          .anyMatch(line -> line.contains("cannot be reached"))
          .filteredOn(line -> line.matches("\\{.*}"))
          .hasSize(101);
    }
  }

  private static int waitingIn(InputStream pipe) {
    try {
      return pipe.available();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void twoGigabytesPassEachWayInASmallHeap() throws Exception {
    byte[] block = new byte[1 << 20];
    new Random(1).nextBytes(block);
    List<byte[]> body = Collections.nCopies(2100, block);
    CRC32C expected = new CRC32C();
    body.forEach(expected::update);
    backend.createContext(
        "/big",
        exchange -> {
          exchange.getResponseHeaders().set("Sum", Long.toString(sum(exchange.getRequestBody())));
          exchange.sendResponseHeaders(200, (long) block.length * body.size());
          for (byte[] part : body) {
            exchange.getResponseBody().write(part);
          }
          exchange.close();
        });
    Path file = policy("max_body: 3GB\nroutes: { a: { to: '" + backendUrl() + "' } }");
    try (Server weir = Server.start("run", file.toString())) {
      HttpResponse<InputStream> answer =
          client.send(
              HttpRequest.newBuilder(weir.url().resolve("/big"))
                  .PUT(BodyPublishers.ofByteArrays(body))
                  .build(),
              BodyHandlers.ofInputStream());
      assertThat(answer.headers().firstValueAsLong("Sum")).hasValue(expected.getValue());
      assertThat(sum(answer.body())).isEqualTo(expected.getValue());
    }
  }

  @Test
  void callersThatStopReadingFromAFastBackendHoldLittleMemory() throws Exception {
    byte[] block = new byte[1 << 16];
    backend.createContext(
        "/endless",
        exchange -> {
          exchange.sendResponseHeaders(200, 1L << 40);
          while (true) {
            exchange.getResponseBody().write(block);
          }
        });
    Path file = policy("routes: { a: { to: '" + backendUrl() + "' } }");
    List<Socket> callers = new ArrayList<>();
    try (Server weir = Server.start("run", file.toString())) {
      for (int i = 0; i < 100; i++) {
        Socket caller = new Socket(weir.url().getHost(), weir.url().getPort());
        callers.add(caller);
        caller
            .getOutputStream()
            .write("GET /endless HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(US_ASCII));
        caller.getInputStream().skipNBytes(1 << 20);
      }
      for (int round = 0; round < 2; round++) {
        for (Socket caller : callers) {
          assertThat(caller.getInputStream().readNBytes(3 << 20).length).isEqualTo(3 << 20);
        }
      }
    } finally {
      for (Socket caller : callers) {
        caller.close();
      }
    }
  }

  private static long sum(InputStream in) throws IOException {
    CheckedInputStream checked = new CheckedInputStream(in, new CRC32C());
    checked.transferTo(OutputStream.nullOutputStream());
    return checked.getChecksum().getValue();
  }

  @Test
  void aTakenPortAndBadOptionsAreNamedWithoutAStackTrace() {
    String taken = "127.0.0.1:" + backend.getAddress().getPort();
    Run run = Run.weir("run", "--to", backendUrl(), "--listen", taken);
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err())
        .isEqualTo("weir: cannot listen on " + taken + ": Address already in use\n");

    Run rate = Run.weir("run", "--to", backendUrl(), "--limit", "lots");
    assertThat(rate.status()).isEqualTo(2);
    assertThat(rate.err()).startsWith("--limit: ");
    assertThat(Run.weir("run").status()).isEqualTo(2);
    assertThat(Run.weir("run", "weir.yaml", "--to", backendUrl()).status()).isEqualTo(2);
  }
}
