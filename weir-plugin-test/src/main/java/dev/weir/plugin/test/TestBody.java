package dev.weir.plugin.test;

import dev.weir.plugin.BodyObserver;
import dev.weir.plugin.BodyTransformer;
import dev.weir.plugin.Headers;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Streams a body in small parts. */
final class TestBody {
  /** A route's default {@code max_buffer}. */
  static final int MAX_BUFFER_BYTES = 1 << 20;

  private static final int PART_BYTES = 3;

  private TestBody() {}

  static byte[] through(BodyTransformer transformer, byte[] body) throws Exception {
    ByteArrayOutputStream result = new ByteArrayOutputStream();
    Consumer<ByteBuffer> out =
        data -> {
          byte[] part = new byte[data.remaining()];
          data.duplicate().get(part);
          result.writeBytes(part);
        };
    for (int at = 0; at < body.length; at += PART_BYTES) {
      int size = Math.min(PART_BYTES, body.length - at);
      transformer.onData(ByteBuffer.wrap(body, at, size).asReadOnlyBuffer(), out);
    }
    transformer.onEnd(out);
    return result.toByteArray();
  }

  /** A transformer that shows the body to an observer, and leaves it as it is. */
  static BodyTransformer showing(BodyObserver observer) {
    return new BodyTransformer() {
      @Override
      public void onData(ByteBuffer data, Consumer<ByteBuffer> out) throws Exception {
        observer.onData(data.duplicate());
        out.accept(data);
      }

      @Override
      public void onEnd(Consumer<ByteBuffer> out) throws Exception {
        observer.onEnd(Headers.create());
      }
    };
  }
}
