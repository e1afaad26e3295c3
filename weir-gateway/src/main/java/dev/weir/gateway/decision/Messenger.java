package dev.weir.gateway.decision;

import dev.weir.engine.Inquiry;
import dev.weir.engine.Ticket;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.proxy.Asker;
import dev.weir.gateway.stream.CallerStream;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** Carries an answer to the proxy that asked. A subclass puts it into that proxy's terms. */
abstract class Messenger implements Asker {
  final CallerStream proxy;
  private final Inquiry inquiry;

  /** Null for a request that could not be read. */
  @Nullable Ticket ticket;

  boolean passed;

  Messenger(CallerStream proxy, Inquiry inquiry) {
    this.proxy = proxy;
    this.inquiry = inquiry;
  }

  @Override
  public final Inquiry inquiry() {
    return inquiry;
  }

  @Override
  public final void decided(Ticket ticket, boolean passed) {
    this.ticket = ticket;
    this.passed = passed;
  }

  @Override
  public final Loop loop() {
    return proxy.loop();
  }

  @Override
  public void listen(CallerStream.Listener listener) {
    proxy.listen(listener);
  }

  @Override
  public void sendData(AsciiString data) {
    proxy.sendData(data);
  }

  @Override
  public final void sendData(ByteBuf data) {
    data.release();
    throw new IllegalStateException("A decision relays nothing");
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

  /** The request that is asked about has no body to read. */
  @Override
  public final void setReading(boolean reading) {}

  @Override
  public final void abort() {
    proxy.abort();
  }
}
