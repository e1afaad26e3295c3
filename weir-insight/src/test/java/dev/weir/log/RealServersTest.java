package dev.weir.log;

import static dev.weir.policy.RequestAttribute.AttributeKind.COOKIE;
import static dev.weir.policy.RequestAttribute.AttributeKind.HEADER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.weir.request.Latin1Text;
import dev.weir.testkit.Await;
import dev.weir.testkit.Caddy;
import dev.weir.testkit.Nginx;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads what nginx and Caddy really write of a slow request with awkward headers. */
class RealServersTest {
  private static final String AGENT = "a \"b\" \\ é <c>";
  private static final long HELD_MILLIS = 200;

  /** Each server rounds its own times to milliseconds. */
  private static final long ROUNDING_MILLIS = 2;

  private static final List<String> FORMATS =
      List.of(
          """
          '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
          '"$http_referer" "$http_user_agent" $msec $request_time $upstream_response_time '
          '$host $http_x_key'""",
          """
          escape=json '{"t":$msec,"ip":"$remote_addr","took":$request_time,"s":"$status",'
          '"m":"$request_method","url":"$scheme://$host$request_uri","ua":"$http_user_agent",'
          '"ref":"$http_referer","key":"$http_x_key"}'""",
          """
          '$time_iso8601\\t$msec\\t$remote_addr\\t$request_method $uri$is_args$args\\t$status\\t'
          "$request_time\\t$http_host\\t$http_user_agent\\t$http_x_key\"""",
          """
          escape=none '$msec $remote_addr $request $status "$http_user_agent" $request_time '
          '$host $http_x_key $http_referer'""");

  @TempDir Path folder;

  private final AtomicLong reachedMillis = new AtomicLong();
  private HttpServer upstream;
  private long sentMillis;

  @BeforeEach
  void startUpstream() throws IOException {
    upstream = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    upstream.createContext(
        "/",
        exchange -> {
          if (reachedMillis.compareAndSet(0, System.currentTimeMillis())) {
            Await.until(
                "it was held",
                () -> System.currentTimeMillis() > reachedMillis.get() + HELD_MILLIS);
          }
          exchange.sendResponseHeaders(418, -1);
          exchange.close();
        });
    upstream.start();
  }

  @AfterEach
  void stopUpstream() {
    upstream.stop(0);
  }

  private static void send(int port, String target) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      String request =
          "GET %s HTTP/1.1\r\nHost: shop.example\r\nUser-Agent: %s\r\nX-Key: k1\r\nCookie: id=1\r\nAuthorization: Bearer t\r\nConnection: close\r\n\r\n";
      socket.getOutputStream().write(request.formatted(target, AGENT).getBytes(UTF_8));
      socket.getInputStream().readAllBytes();
    }
  }

  private void sendBoth(int port) throws IOException {
    sentMillis = System.currentTimeMillis();
    send(port, "/a%20b?c=1&d");
    send(port, "/last");
  }

  private String once(String name, String text, int times) throws IOException {
    Path file = folder.resolve(name);
    Await.until(
        name + " is written",
        () -> {
          try {
            String log = Files.readString(file, ISO_8859_1);
            return log.split(text, -1).length > times && log.endsWith("\n");
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    return Files.readString(file);
  }

  private void assertIsTheSlowRequest(Read read) {
    LogEntry entry = read.first();
    assertThat(read.summary())
        .endsWith(" 127.0.0.1 GET /a%20b?c=1&d 418 shop.example " + Latin1Text.toBytes(AGENT));
    assertThat(entry.epochMillis())
        .isBetween(
            sentMillis - ROUNDING_MILLIS, reachedMillis.get() + HELD_MILLIS - 5 * ROUNDING_MILLIS);
    assertThat(entry.durationMicros()).isGreaterThan((HELD_MILLIS - ROUNDING_MILLIS) * 1000);
    assertThat(read.header("x-key")).containsExactly("k1");
    assertThat(read.header("referer")).isEmpty();
    assertThat(read.entries())
        .extracting(LogEntry::target)
        .containsExactly("/a%20b?c=1&d", "/last");
  }

  @Test
  void nginxIsReadByTheDirectivesThatItWasGiven() throws Exception {
    StringBuilder http = new StringBuilder();
    for (int i = 0; i < FORMATS.size(); i++) {
      http.append("log_format f%d %s;\n".formatted(i, FORMATS.get(i)));
    }
    http.append("server { listen 127.0.0.1:PORT;");
    for (int i = 0; i < FORMATS.size(); i++) {
      http.append("access_log %d.log f%d;".formatted(i, i));
    }
    http.append(
        "location / { proxy_pass http://127.0.0.1:%d; } }"
            .formatted(upstream.getAddress().getPort()));
    try (Nginx nginx = new Nginx(folder, http.toString())) {
      sendBoth(nginx.port());
      for (int i = 0; i < FORMATS.size(); i++) {
        String directive = "log_format f%d %s;".formatted(i, FORMATS.get(i));
        assertIsTheSlowRequest(Read.of(once(i + ".log", "/last", 1), directive));
      }
    }
  }

  @Test
  void caddyIsReadAmongItsOtherMessagesAndItsCredentialsStayUnknown() throws Exception {
    String sites =
        """
        http://:PORT {
          log
          reverse_proxy /last 127.0.0.1:%d
          reverse_proxy 127.0.0.1:%d
        }
        """
            .formatted(Ports.free(), upstream.getAddress().getPort());
    try (Caddy caddy = new Caddy(folder, sites)) {
      sendBoth(caddy.port());
      // The request that fails is in its error log as well.
      Read read = Read.of(once("caddy.log", "handled request", 2));
      assertIsTheSlowRequest(read);
      assertThat(read.entries().get(1).status()).isEqualTo(502);
      assertThat(read.logs().skipped().counts()).containsOnlyKeys(LogLineSkipReason.SERVER_MESSAGE);
      assertThat(read.has(HEADER, "Authorization") || read.has(COOKIE, "id")).isFalse();
      assertThat(read.header("authorization")).isEmpty();
    }
  }
}
