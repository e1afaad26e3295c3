package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class AbuseRunTest {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private int status(Server weir, String caller) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(weir.url().resolve("/login"))
            .header("X-Forwarded-For", caller)
            .build();
    return client.send(request, BodyHandlers.discarding()).statusCode();
  }

  @Test
  @Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aRunningGatewayFindsAGuesserByItselfAndRefusesItAlone(@TempDir Path folder)
      throws Exception {
    String policy =
        """
        listen: 127.0.0.1:0
        admin: false
        trusted_proxies: [127.0.0.1]
        abuse: { mode: enforce }
        routes: { login: { path: /login, respond: { status: 401 } } }
        """;
    Path file = Files.writeString(folder.resolve("weir.yaml"), policy);
    try (Server weir = Server.start("run", file.toString())) {
      int status;
      do {
        status = status(weir, "198.51.100.66");
      } while (status == 401);
      assertThat(status).isEqualTo(429);
      assertThat(status(weir, "198.51.100.67")).isEqualTo(401);
    }
  }
}
