package dev.weir.gateway.proxy;

import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.http.ProblemResponse;
import dev.weir.gateway.metrics.RequestOutcome;
import dev.weir.request.AcmeChallengePath;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code acme_challenges}. A thread of its own reads the files, so a slow disk delays no
 * other request.
 */
final class AcmeChallengeFolder {
  private static final int MAX_FILE_BYTES = 8 * 1024;
  private static final int MAX_WAITING = 1000;

  /** What a request waits for. It has nothing to give back if its client leaves. */
  private static final ResponseSource READING = new ResponseSource() {};

  private final Path root;

  /** Its thread ends when it is idle, so a reload has nothing to close. */
  private final ThreadPoolExecutor reader =
      new ThreadPoolExecutor(
          0,
          1,
          5,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING),
          new DefaultThreadFactory("weir-acme", true));

  AcmeChallengeFolder(Path root) {
    this.root = root;
  }

  void serve(Exchange exchange) {
    String name = AcmeChallengePath.fileName(exchange.request);
    if (name == null) {
      respond(exchange, null);
      return;
    }
    exchange.await(READING);
    try {
      reader.execute(
          () -> {
            byte[] content = read(name);
            exchange.loop.execute(() -> exchange.guard(() -> respond(exchange, content)));
          });
    } catch (RejectedExecutionException full) {
      exchange.respond(ProblemResponse.OVERLOADED, RequestOutcome.OVERLOADED);
    }
  }

  private static void respond(Exchange exchange, byte @Nullable [] content) {
    if (exchange.isSettled()) {
      return;
    }
    exchange.loop.nanos();
    if (content == null) {
      exchange.respond(ProblemResponse.NO_CHALLENGE, RequestOutcome.UNROUTED);
    } else {
      exchange.respond(
          new LocalResponse(HttpResponseStatus.OK, "text/plain", new AsciiString(content, false)),
          RequestOutcome.ALLOWED);
    }
  }

  /** Null unless it is a small regular file that no link below the root leads to. */
  private byte @Nullable [] read(String name) {
    try {
      Path file = root.toRealPath().resolve(AcmeChallengePath.FOLDER).resolve(name);
      if (!Files.isRegularFile(file) || !file.toRealPath().equals(file)) {
        return null;
      }
      try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
        byte[] content = in.readNBytes(MAX_FILE_BYTES + 1);
        return content.length > MAX_FILE_BYTES ? null : content;
      }
    } catch (IOException e) {
      return null;
    }
  }
}
