package dev.weir.gateway.admin;

import dev.weir.gateway.stream.CallerStream;
import dev.weir.gateway.stream.Problem;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;

/** One admitted request: gathers its body, has a worker answer it, and sends that if it can. */
final class Call implements CallerStream.Listener {
  private static final AdminAnswer BUSY =
      AdminAnswer.problem(503, "Too many requests are waiting for the admin port.")
          .with("Retry-After", "1");

  private final CallerStream caller;
  private final int maxBodyBytes;
  private final Executor workers;
  private final Function<byte[], AdminAnswer> work;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private boolean started;
  private boolean over;

  Call(
      CallerStream caller, int maxBodyBytes, Executor workers, Function<byte[], AdminAnswer> work) {
    this.caller = caller;
    this.maxBodyBytes = maxBodyBytes;
    this.workers = workers;
    this.work = work;
  }

  void begin(boolean hasBody, long contentLength) {
    caller.listen(this);
    if (contentLength > maxBodyBytes) {
      refuseBody();
    } else if (hasBody) {
      caller.setReading(true);
    } else {
      start();
    }
  }

  @Override
  public void onData(ByteBuf data) {
    byte[] part = ByteBufUtil.getBytes(data);
    data.release();
    if (part.length > maxBodyBytes - body.size()) {
      refuseBody();
    } else {
      body.writeBytes(part);
    }
  }

  @Override
  public void onEnd(HttpHeaders trailers) {
    start();
  }

  @Override
  public void onHangUp() {
    over = true;
  }

  @Override
  public void onFault(Problem problem) {
    send(AdminAnswer.of(problem.answer()));
  }

  @Override
  public void onLull() {}

  @Override
  public void onWritable() {}

  private void start() {
    if (started || over) {
      return;
    }
    started = true;
    byte[] whole = body.toByteArray();
    try {
      workers.execute(() -> handBack(work.apply(whole)));
    } catch (RejectedExecutionException e) {
      send(BUSY);
    }
  }

  private void handBack(AdminAnswer answer) {
    if (!caller.loop().events().isShuttingDown()) {
      caller
          .loop()
          .execute(
              () -> {
                caller.loop().nanos();
                send(answer);
              });
    }
  }

  private void refuseBody() {
    send(AdminAnswer.problem(413, "The body may take " + maxBodyBytes + " bytes at most."));
  }

  private void send(AdminAnswer answer) {
    if (!over) {
      over = true;
      answer.send(caller);
    }
  }
}
