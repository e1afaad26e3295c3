package dev.weir.gateway.upstream;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class ConnectionErrorsTest {
  @Test
  void aShortageOnThisMachineIsToldFromAServersFault() {
    Throwable noSocket = new IOException("newSocketStream(..) failed: Too many open files");
    assertThat(ConnectionErrors.shortageOf(new IllegalStateException(noSocket))).contains("ulimit");
    assertThat(
            ConnectionErrors.shortageOf(
                new IOException("Cannot assign requested address: /10.0.0.1:80")))
        .contains("no port left");
    assertThat(
            ConnectionErrors.shortageOf(
                new IOException("Cannot assign requested address: /[::1]:80")))
        .isNull();
    assertThat(ConnectionErrors.shortageOf(new IOException("Connection refused"))).isNull();
  }
}
