package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.admission.AdmissionRules;
import dev.weir.engine.admission.Ticket;
import dev.weir.gateway.fallback.QueuedWriteDeliverer;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.plugin.queue.QueuedWrite;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stands in for the client of a queued write, and keeps only the status of the response. */
public final class QueuedWriteDelivery extends DiscardingClientStream {
  private static final AdmissionRules RULES = new BackgroundRequestRules();

  private final byte[] body;
  private final CompletableFuture<Integer> result;
  private ClientStream.@Nullable RequestListener listener;
  private @Nullable Exchange exchange;
  private int status = QueuedWriteDeliverer.NOT_NOW;
  private boolean sent;

  private QueuedWriteDelivery(
      WorkerEventLoop loop, byte[] body, CompletableFuture<Integer> result) {
    super(loop);
    this.body = body;
    this.result = result;
  }

  /** Delivers through whichever config is current, and puts off while there is none. */
  public static QueuedWriteDeliverer deliverer(
      WorkerEventLoopGroup loops, Supplier<@Nullable CompiledConfig> config) {
    return (write, request, body) -> {
      CompletableFuture<Integer> result = new CompletableFuture<>();
      WorkerEventLoop loop = loops.get(ThreadLocalRandom.current().nextInt(loops.count()));
      loop.execute(
          () -> new QueuedWriteDelivery(loop, body, result).start(config.get(), write, request));
      return result;
    };
  }

  private void start(@Nullable CompiledConfig config, QueuedWrite write, RequestHead request) {
    if (config == null) {
      result.complete(QueuedWriteDeliverer.NOT_NOW);
      return;
    }
    loop().nanos();
    Ticket ticket =
        config
            .compiledPolicy
            .admission()
            .openOnRoute(
                write.route(), request, RULES, loop(), () -> requireNonNull(exchange).run());
    if (ticket == null || config.route(ticket).to.length == 0) {
      result.complete(QueuedWriteDeliverer.NOT_NOW);
    } else {
      ticket.context().setRecordedValues(write.placeholders());
      exchange = new Exchange(config, request, this, new ExchangeMode.QueuedDelivery(ticket));
      exchange.start();
    }
  }

  @Override
  public void listen(ClientStream.RequestListener listener) {
    this.listener = listener;
  }

  @Override
  public void setReading(boolean reading) {
    if (reading && !sent && listener != null) {
      sent = true;
      listener.onData(Unpooled.wrappedBuffer(body));
      listener.onEnd(EmptyHttpHeaders.INSTANCE);
    }
  }

  /** An exchange settles before it gives a response of its own, and after it relays one. */
  @Override
  public HeaderWriter startResponse(HttpResponseStatus response, long contentLength) {
    if (response.code() >= 200 && !requireNonNull(exchange).isSettled()) {
      status = response.code();
    }
    return this;
  }

  @Override
  public void sendEnd(HttpHeaders trailers) {
    result.complete(status);
  }

  @Override
  public void abort() {
    result.complete(status);
  }

  @Override
  public long bufferedBytes() {
    return body.length;
  }
}
