package dev.weir.replay;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LoopbackTest {
  private static final String ROUTES = "routes: { all: { path: /** } }\n";

  @ParameterizedTest
  @CsvSource({
    "::1, ::1, true",
    "127.0.0.1, 127.0.0.1, true",
    "192.0.2.1, 192.0.2.1, false",
    "2001:db8::1, 2001:db8::/64, false"
  })
  void aFloodIsFlaggedFromAnywhereAndTheMachineItselfIsNamedAsSuch(
      String address, String shown, boolean isOwn) throws Exception {
    Traffic log = new Traffic();
    for (int i = 0; i < 200; i++) {
      log.plain(i / 10.0, address, "POST /login", 401);
    }
    assertThat(log.under("abuse: {}\n" + ROUTES).flagged())
        .singleElement()
        .satisfies(
            row -> {
              assertThat(row.client()).isEqualTo(shown);
              assertThat(row.reason().contains("own machine")).isEqualTo(isOwn);
            });
    String exempt = "abuse: { unless: { ips: ['%s'] } }\n".formatted(address);
    assertThat(log.under(exempt + ROUTES).flagged()).isEmpty();
  }
}
