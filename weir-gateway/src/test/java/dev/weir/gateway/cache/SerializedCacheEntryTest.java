package dev.weir.gateway.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class SerializedCacheEntryTest {
  private static final byte[] ANSWER =
      HexFormat.of()
          .parseHex(
              "01 00000000 000000027331 000000c8 0000000000000005 0000000000000064"
                  .concat(" 00000004410a620a 000000026869")
                  .replace(" ", ""));
  private static final byte[] SIGNPOST = HexFormat.of().parseHex("0100000003610a6200000000");

  @Test
  void firstFormatIsWrittenAndReadOnAnotherClock() {
    CacheEntry entry = new CacheEntry(200, "A\nb\n", "hi".getBytes(UTF_8), 15, 10, 110);
    assertThat(new SerializedCacheEntry(List.of(), "s1", entry).encode()).isEqualTo(ANSWER);
    assertThat(SerializedCacheEntry.decode(ANSWER, -85).entry())
        .usingRecursiveComparison()
        .isEqualTo(new CacheEntry(200, "A\nb\n", "hi".getBytes(UTF_8), -85, -90, 10));
    assertThat(SerializedCacheEntry.signpost(List.of("a", "b")).encode()).isEqualTo(SIGNPOST);
    assertThat(SerializedCacheEntry.decode(SIGNPOST, 0))
        .isEqualTo(SerializedCacheEntry.signpost(List.of("a", "b")));
  }

  @Test
  void valueThatIsCutShortOrOfAnotherFormatHoldsNoEntry() {
    for (int length = 0; length < ANSWER.length; length++) {
      SerializedCacheEntry parcel = SerializedCacheEntry.decode(Arrays.copyOf(ANSWER, length), 0);
      assertThat(parcel == null ? null : parcel.entry()).isNull();
    }
    byte[] newer = ANSWER.clone();
    newer[0] = 2;
    assertThat(SerializedCacheEntry.decode(newer, 0)).isNull();
  }
}
