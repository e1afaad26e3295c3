package dev.weir.gateway.coding;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CompressorsTest {
  private final AtomicInteger freed = new AtomicInteger();
  private final StringBuilder sent = new StringBuilder();
  private final Consumer<ByteBuffer> out = part -> sent.append(ISO_8859_1.decode(part));

  @BeforeAll
  static void everyLibraryLoads() {
    assertThat(ResponseCoding.available()).containsExactly(ResponseCoding.values());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      gzip, deflate, br, zstd      | ZSTD
      gzip, deflate, br            | BROTLI
      GZip                         | GZIP
      x-gzip                       | GZIP
      br;q=0.5, gzip ; Q=0.8       | GZIP
      zstd;q=0, br;q=0.001         | BROTLI
      *                            | GZIP
      gzip;q=0, *                  | ZSTD
      br;q=0.1, *;q=0.2            | GZIP
      gzip;q=0.5, identity;q=0.5   | GZIP
      gzip;q=0.5, identity         |
      gzip;q=0.000                 |
      gzip;q=NaN                   |
      *;q=0                        |
      deflate, brotli              |
      ', ;,'                       |
      """)
  void theClientsWeightsChooseTheCoding(String header, ResponseCoding expected) {
    assertThat(AcceptEncoding.choose(List.of(header), ResponseCoding.available()))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource
  void afterEachPartAllThatCameSoFarCanBeDecoded(ResponseCoding coding) throws IOException {
    Random random = new Random(1);
    CompressingTransformer body = new CompressingTransformer(coding, -1, freed::incrementAndGet);
    StringBuilder plain = new StringBuilder();
    for (int size : new int[] {1, 70_000, 5, 32 * 1024, 300_000, 2048}) {
      byte[] noise = new byte[size];
      random.nextBytes(noise);
      ByteBuffer part = size % 2 == 0 ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
      body.onData(part.put(noise).flip().asReadOnlyBuffer(), out);
      plain.append(new String(noise, ISO_8859_1));
      assertThat(Decoded.start(coding, sent.toString(), plain.length()))
          .isEqualTo(plain.toString());
    }
    assertThat(body.heldBytes()).isEqualTo(coding.nativeBytes());
    body.onEnd(out);
    assertThat(Decoded.whole(coding, sent.toString())).isEqualTo(plain.toString());
    assertThat(body.heldBytes()).isZero();
    assertThat(freed).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource
  void anEmptyBodyIsStillValid(ResponseCoding coding) throws IOException {
    new CompressingTransformer(coding, -1, freed::incrementAndGet).onEnd(out);
    assertThat(Decoded.whole(coding, sent.toString())).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aBodyThatIsAbortedByItsOwnWriteIsFreedOnce(ResponseCoding coding) throws IOException {
    CompressingTransformer body = new CompressingTransformer(coding, -1, freed::incrementAndGet);
    body.onData(ISO_8859_1.encode(Decoded.text(200_000)), part -> body.onAbort());
    body.onEnd(out);
    assertThat(sent).isEmpty();
    assertThat(freed).hasValue(1);
  }
}
