package dev.weir.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Nginx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Weir and a real nginx {@code limit_req} judge the same requests alike. */
class NginxParityTest extends GatewayFixture {
  private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** Bursts: the step at which each is sent, its key, and how many requests it has. */
  private static final int[][] SCRIPT = {
    {0, 1, 6},
    {0, 2, 1},
    {2, 1, 2},
    {7, 1, 3},
    {7, 2, 5},
    {9, 2, 1},
    {18, 1, 4},
    {19, 2, 4},
    {22, 1, 2}
  };

  /**
   * nginx runs on the real clock, so Weir's fake one is set to the time of each of nginx's
   * verdicts, which nginx reports. A slow machine changes the verdicts, but for both alike.
   */
  @Test
  void limitReqIsATokenBucketOfBurstPlusOne(@TempDir Path folder) throws Exception {
    backend.answering(200, "ok");
    Nginx nginx =
        closing(
            new Nginx(
                folder,
                """
                limit_req_zone $http_x_key zone=keys:1m rate=1r/s;
                limit_req_status 429;
                server {
                  listen 127.0.0.1:PORT;
                  add_header X-Time $msec always;
                  location / { limit_req zone=keys burst=3 nodelay; empty_gif; }
                }
                """));
    start(PLAIN + "limits: { keys: { per: 'header:X-Key', rate: 1/s, burst: 4 } }");
    Wire toNginx = closing(Wire.to(nginx.port()));
    List<Integer> fromNginx = new ArrayList<>();
    List<Integer> fromWeir = new ArrayList<>();
    long start = System.nanoTime();
    long lastMillis = 0;
    for (int[] burst : SCRIPT) {
      TimeUnit.NANOSECONDS.sleep(start + burst[0] * STEP_NANOS - System.nanoTime());
      for (int i = 0; i < burst[2]; i++) {
        Message verdict = toNginx.ask("GET /", "X-Key: " + burst[1]);
        long millis = Long.parseLong(verdict.header("X-Time").replace(".", ""));
        clock.advance(Duration.ofMillis(lastMillis == 0 ? 0 : millis - lastMillis));
        lastMillis = millis;
        fromNginx.add(verdict.status());
        fromWeir.add(ask("GET /", "X-Key: " + burst[1]).status());
      }
    }
    assertThat(fromNginx).contains(200, 429);
    assertThat(fromWeir).isEqualTo(fromNginx);
  }
}
