package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.policy.Fallback;
import dev.weir.request.Address;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One {@code queue} fallback. */
public final class WriteQueue {
  private final Queues queues;
  private final Fallback.Queue settings;

  WriteQueue(Queues queues, Fallback.Queue settings) {
    this.queues = queues;
    this.settings = settings;
  }

  /**
   * Hands a write to the broker, without blocking.
   *
   * @param done runs later on {@code loop}: with the message's id once the broker has it on disk,
   *     or with null if it cannot be promised
   */
  public void offer(
      String route,
      RequestHead request,
      byte[] body,
      Address caller,
      @Nullable String client,
      String requestId,
      Loop loop,
      Consumer<@Nullable String> done) {
    OpenQueue queue = queues.find(settings);
    if (queue == null || !queue.isUp()) {
      loop.execute(() -> done.accept(null));
      return;
    }
    Redaction redaction = new Redaction(queue.clients(), settings.keepHeaders());
    Write write = Write.of(route, request, caller, client, requestId, redaction);
    queue
        .add(write, body, loop.epochMillisAt(loop.now()), settings.maxMessages())
        .thenAcceptAsync(stored -> done.accept(stored ? write.id() : null), loop);
  }
}
