package dev.weir.retry;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.NullAndEmptySource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpTimeHeadersTest {
  private static final long NOW = Instant.parse("2025-01-01T00:00:00.250Z").toEpochMilli();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          7                                 |                               | 7000
          0.5                               |                               | 500
          99999999999999999999              |                               | 315360000000
          Wed, 01 Jan 2025 00:00:09 GMT     |                               | 8750
          Wednesday, 01-Jan-25 00:00:09 GMT |                               | 8750
          Wed Jan  1 00:00:09 2025          |                               | 8750
          mon, 1 jan 2025 00:00:09 utc      | yesterday                     | 8750
          Wed, 01 Jan 2025 05:00:09 GMT     | Wed, 01 Jan 2025 05:00:00 GMT | 9000
          Sun, 06 Nov 1994 08:49:37 GMT     |                               | 0
          """)
  void retryAfterIsSecondsOrADateOnTheServersClock(String text, String date, long millis) {
    assertThat(HttpTimeHeaders.retryAfterNanos(text, date, NOW)).isEqualTo(millis * 1_000_000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30            |                               | 30000
          1735689630    |                               | 29750
          1735689630000 |                               | 29750
          1735689630    | Wed, 01 Jan 2025 00:00:00 GMT | 29750
          1735693230    | Wed, 01 Jan 2025 01:00:00 GMT | 30000
          1735689000    |                               | 0
          """)
  void aResetIsAWaitOrAnEpochTime(String text, String date, long millis) {
    assertThat(HttpTimeHeaders.resetNanos(text, date, NOW)).isEqualTo(millis * 1_000_000);
  }

  @ParameterizedTest
  @NullAndEmptySource
  @ValueSource(
      strings = {"soon", "-5", "1e9", "NaN", "5, 5", "Wed, 41 Jan 2025 00:00:09 GMT", " GMT"})
  void nonsenseIsNoTime(String text) {
    assertThat(HttpTimeHeaders.retryAfterNanos(text, text, NOW)).isEqualTo(HttpTimeHeaders.NONE);
    assertThat(HttpTimeHeaders.resetNanos(text, text, NOW)).isEqualTo(HttpTimeHeaders.NONE);
  }
}
