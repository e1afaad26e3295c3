package dev.weir.gateway.proxy;

import dev.weir.gateway.http.ClientStream;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.transport.WorkerEventLoop;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;

/** Stands in for a client that is not there. It sends no body, and takes any response at once. */
class DiscardingClientStream implements ClientStream, HeaderWriter {
  private final WorkerEventLoop loop;

  DiscardingClientStream(WorkerEventLoop loop) {
    this.loop = loop;
  }

  @Override
  public WorkerEventLoop loop() {
    return loop;
  }

  @Override
  public void listen(ClientStream.RequestListener listener) {}

  @Override
  public void setReading(boolean reading) {}

  @Override
  public HeaderWriter startResponse(HttpResponseStatus status, long contentLength) {
    return this;
  }

  @Override
  public void sendData(ByteBuf data) {
    data.release();
  }

  @Override
  public void sendData(AsciiString data) {}

  @Override
  public void sendEnd(HttpHeaders trailers) {}

  @Override
  public void abort() {}

  @Override
  public long bufferedBytes() {
    return 0;
  }

  @Override
  public void flush() {}

  @Override
  public boolean isWritable() {
    return true;
  }

  @Override
  public void add(AsciiString name, CharSequence value) {}

  @Override
  public void add(AsciiString name, long value) {}

  @Override
  public void end() {}
}
