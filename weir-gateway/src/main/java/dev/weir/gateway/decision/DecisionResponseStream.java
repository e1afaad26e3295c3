package dev.weir.gateway.decision;

import dev.weir.engine.admission.Ticket;
import dev.weir.engine.limit.DecisionServiceQuery;
import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.proxy.DecisionServiceClient;
import dev.weir.gateway.transport.WorkerEventLoop;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** Carries a response to the proxy that asked. A subclass puts it into that proxy's terms. */
abstract class DecisionResponseStream implements DecisionServiceClient {
  final ClientStream proxy;
  private final DecisionServiceQuery decisionQuery;

  /** Null for a request that could not be read. */
  @Nullable Ticket ticket;

  boolean passed;

  DecisionResponseStream(ClientStream proxy, DecisionServiceQuery decisionQuery) {
    this.proxy = proxy;
    this.decisionQuery = decisionQuery;
  }

  @Override
  public final DecisionServiceQuery decisionQuery() {
    return decisionQuery;
  }

  @Override
  public final void decided(Ticket ticket, boolean passed) {
    this.ticket = ticket;
    this.passed = passed;
  }

  @Override
  public final WorkerEventLoop loop() {
    return proxy.loop();
  }

  @Override
  public void listen(ClientStream.RequestListener listener) {
    proxy.listen(listener);
  }

  @Override
  public void sendData(AsciiString data) {
    proxy.sendData(data);
  }

  @Override
  public final void sendData(ByteBuf data) {
    sendData(new AsciiString(ByteBufUtil.getBytes(data), false));
    data.release();
  }

  @Override
  public void sendEnd(HttpHeaders trailers) {
    proxy.sendEnd(trailers);
  }

  @Override
  public final void flush() {
    proxy.flush();
  }

  @Override
  public final boolean isWritable() {
    return proxy.isWritable();
  }

  @Override
  public final long bufferedBytes() {
    return proxy.bufferedBytes();
  }

  /** The request that is asked about has no body to read. */
  @Override
  public final void setReading(boolean reading) {}

  @Override
  public final void abort() {
    proxy.abort();
  }
}
