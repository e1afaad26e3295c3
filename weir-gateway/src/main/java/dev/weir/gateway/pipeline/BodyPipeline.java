package dev.weir.gateway.pipeline;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.plugin.BodyObserver;
import dev.weir.plugin.BodyTransformer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpHeaders;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes one body through its filters' observers and transformers, in order. */
public final class BodyPipeline {
  private record BodyStage(
      ConfiguredFilter owner,
      @Nullable BodyObserver observer,
      @Nullable BodyTransformer transformer) {}

  private final WorkerEventLoop loop;
  private final Consumer<ByteBuf> sink;
  private final List<BodyStage> stages = new ArrayList<>(2);
  private boolean transforms;

  /** How many stages have been told of the end, or of an abort. */
  private int finished;

  /** The sink takes over each buffer that it is given. */
  public BodyPipeline(WorkerEventLoop loop, Consumer<ByteBuf> sink) {
    this.loop = loop;
    this.sink = sink;
  }

  public void observe(ConfiguredFilter owner, BodyObserver observer) {
    stages.add(new BodyStage(owner, observer, null));
  }

  public void transform(ConfiguredFilter owner, BodyTransformer transformer) {
    stages.add(new BodyStage(owner, null, transformer));
    transforms = true;
  }

  public boolean transforms() {
    return transforms;
  }

  /** Takes over the buffer. */
  public void write(ByteBuf data) {
    try {
      push(0, data.nioBuffer());
      if (!transforms) {
        sink.accept(data.retain());
      }
    } finally {
      data.release();
    }
  }

  private void push(int index, ByteBuffer data) {
    if (!data.hasRemaining()) {
      return;
    }
    if (index == stages.size()) {
      if (transforms) {
        sink.accept(Unpooled.copiedBuffer(data));
      }
      return;
    }
    BodyStage stage = stages.get(index);
    ByteBuffer view = data.asReadOnlyBuffer();
    if (stage.observer != null) {
      stage.owner.run(loop, () -> stage.observer.onData(view));
      push(index + 1, data);
    } else {
      stage.owner.run(
          loop, () -> requireNonNull(stage.transformer).onData(view, out -> push(index + 1, out)));
    }
  }

  /** The body is whole. Calling this again does nothing. */
  public void end(HttpHeaders trailers) {
    while (finished < stages.size()) {
      BodyStage stage = stages.get(finished++);
      int next = finished;
      if (stage.observer != null) {
        HeaderList copy = new HeaderList();
        trailers.forEach(trailer -> copy.add(trailer.getKey(), trailer.getValue()));
        stage.owner.run(loop, () -> stage.observer.onEnd(new FilterHeaders(copy)));
      } else {
        stage.owner.run(
            loop, () -> requireNonNull(stage.transformer).onEnd(out -> push(next, out)));
      }
    }
  }

  /** Tells each stage that has not been notified of the end. What they throw is only logged. */
  public void abort() {
    while (finished < stages.size()) {
      BodyStage stage = stages.get(finished++);
      ConfiguredFilter.FilterInvocation abort =
          stage.observer != null
              ? stage.observer::onAbort
              : requireNonNull(stage.transformer)::onAbort;
      UnexpectedErrorLog.run(
          () -> stage.owner.run(loop, abort),
          cause -> loop.failures().report("The filter '" + stage.owner.name() + "'", cause));
    }
  }

  public long heldBytes() {
    long bytes = 0;
    for (BodyStage stage : stages) {
      bytes += stage.transformer == null ? 0 : stage.transformer.heldBytes();
    }
    return bytes;
  }
}
