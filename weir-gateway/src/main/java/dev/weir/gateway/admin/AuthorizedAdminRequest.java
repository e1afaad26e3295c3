package dev.weir.gateway.admin;

import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.ProblemResponse;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;

/** One admitted request: gathers its body, has a worker handle it, and sends that if it can. */
final class AuthorizedAdminRequest implements ClientStream.RequestListener {
  private static final AdminResponse BUSY =
      AdminResponse.problem(503, "Too many requests are waiting for the admin port.")
          .with("Retry-After", "1");

  private final ClientStream client;
  private final int maxBodyBytes;
  private final Executor workers;
  private final Function<byte[], AdminResponse> work;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private boolean started;
  private boolean over;

  AuthorizedAdminRequest(
      ClientStream client,
      int maxBodyBytes,
      Executor workers,
      Function<byte[], AdminResponse> work) {
    this.client = client;
    this.maxBodyBytes = maxBodyBytes;
    this.workers = workers;
    this.work = work;
  }

  void begin(boolean hasBody, long contentLength) {
    client.listen(this);
    if (contentLength > maxBodyBytes) {
      refuseBody();
    } else if (hasBody) {
      client.setReading(true);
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
  public void onFault(ProblemResponse problem) {
    send(AdminResponse.of(problem.toResponse()));
  }

  @Override
  public void onError(Throwable cause) {
    client.loop().failures().report("A call of the admin port", cause);
    send(AdminResponse.of(ProblemResponse.INTERNAL_ERROR.toResponse()));
  }

  @Override
  public long heldBytes() {
    return 2L * body.size();
  }

  @Override
  public void onReadComplete() {}

  @Override
  public void onWritable() {}

  private void start() {
    if (started || over) {
      return;
    }
    started = true;
    byte[] whole = body.toByteArray();
    try {
      workers.execute(() -> sendOnLoop(work.apply(whole)));
    } catch (RejectedExecutionException e) {
      send(BUSY);
    }
  }

  private void sendOnLoop(AdminResponse response) {
    if (!client.loop().events().isShuttingDown()) {
      client
          .loop()
          .execute(
              () -> {
                client.loop().nanos();
                send(response);
              });
    }
  }

  private void refuseBody() {
    send(AdminResponse.problem(413, "The body may take " + maxBodyBytes + " bytes at most."));
  }

  private void send(AdminResponse response) {
    if (!over) {
      over = true;
      response.send(client);
    }
  }
}
