package dev.weir.gateway.usage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.kit.Compressed;
import dev.weir.plugin.Headers;
import dev.weir.policy.ResponseCostSource;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ResponseCostReaderTest {
  private static final String USED = "{'usage':{'total':150}}";

  static Stream<Arguments> answers() {
    String after = ",'usage':{'total':150}}";
    return Stream.of(
        Arguments.of(USED, 150),
        Arguments.of("\357\273\277 {\n 'usage' : {\n'total' : 150\n}\n}\n", 150),
        Arguments.of("{'a':{'usage':{'total':1}},'b':'\\'usage\\\\'" + after, 150),
        Arguments.of("{'a':'" + "x\\'".repeat(50_000) + "'" + after, 150),
        Arguments.of("{'a':" + "[".repeat(5000) + "]".repeat(5000) + after, 150),
        Arguments.of("{'a':[" + "1.5,'ab',".repeat(5000) + "-Infinity]" + after, 150),
        Arguments.of("{'a':'cut \342\202'" + after, 150),
        Arguments.of("[{'usage':{'total':1}}," + USED + "]", 150),
        Arguments.of("{'usage':{'total':1}}\n{oops}\n" + USED + "\n{}\n", 150),
        Arguments.of("data: {'usage':null}\n\ndata: " + USED + "\n\ndata: [DONE]\n\n", 150),
        Arguments.of(
            ": hi\r\n\r\nevent: e\r\ndata:{'usage':\r\n: x\r\ndata: {'total':150}}\r\n\r\n", 150),
        Arguments.of("data: {'a':\r\rdata: text\r\rdata: " + USED + "\r\rdata: {}\r\r", 150),
        Arguments.of("data: " + USED + "\n\ndata: {'usage':{'total':null}}\n\n", 150),
        Arguments.of("data: " + USED, 150),
        Arguments.of("{'usage':{'total':'149.2'}}", 150),
        Arguments.of("{'usage':{'total':0}}", 0),
        Arguments.of(": " + USED + "\n\n", -1),
        Arguments.of("{'usage':{'total':-5}}", -1),
        Arguments.of("{'usage':{'total':'many'}}", -1),
        Arguments.of("{'usage':{'total':[1]}}", -1),
        Arguments.of("{'usage':{'total':150},", -1),
        Arguments.of("{'usage':{'total':" + "1".repeat(5000) + "}}", -1),
        Arguments.of("<html>", -1));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("answers")
  void usageIsTheSameHoweverTheAnswerIsSplitOrCompressed(String answer, long used) {
    String body = answer.replace('\'', '"');
    for (int step : List.of(1, 7, 1 << 20)) {
      assertThat(read("identity", body, step)).isEqualTo(used);
      assertThat(read("gzip", Compressed.gzip(body), step)).isEqualTo(used);
      assertThat(read("deflate", Compressed.deflate(body, true), step)).isEqualTo(used);
      assertThat(read("deflate", Compressed.deflate(body, false), step)).isEqualTo(used);
    }
  }

  @Test
  void aCorruptOrEndlessCompressedAnswerHasNoUsage() {
    String used = USED.replace('\'', '"');
    String padding = Compressed.gzip(" ".repeat(1 << 20));
    assertThat(read("gzip", padding + Compressed.gzip(used), 4096)).isEqualTo(150);
    assertThat(read("gzip", padding.repeat(65) + Compressed.gzip(used), 4096)).isEqualTo(-1);
    assertThat(read("gzip", used, 4096)).isEqualTo(-1);
    assertThat(read("br", used, 4096)).isEqualTo(-1);
  }

  private static long read(String coding, String body, int step) {
    AtomicLong used = new AtomicLong(-1);
    HeaderList head = new HeaderList();
    head.add("Content-Encoding", coding);
    ResponseCostReader reader =
        new ResponseCostSources(
                List.of(
                    new ResponseCostSource(ResponseCostSource.UsageLocation.JSON, "/usage/total")),
                List.of())
            .read(head, (usage, n) -> used.set(n));
    byte[] bytes = body.getBytes(ISO_8859_1);
    for (int at = 0; at < bytes.length; at += step) {
      reader.onData(ByteBuffer.wrap(bytes, at, Math.min(step, bytes.length - at)));
    }
    reader.onEnd(Headers.create());
    return used.get();
  }
}
