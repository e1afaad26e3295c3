package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.policy.Fallback;
import dev.weir.policy.Route;
import dev.weir.request.IpAddress;
import dev.weir.template.PlaceholderValues;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One {@code queue} fallback. */
public final class WriteQueue {
  private final QueueRegistry queues;
  private final Fallback.Queue settings;

  private final Route route;

  WriteQueue(QueueRegistry queues, Fallback.Queue settings, Route route) {
    this.route = route;
    this.queues = queues;
    this.settings = settings;
  }

  /** Whether a write would keep the credentials that it may need. Only such may be offered. */
  public boolean accepts(RequestHead request) {
    BrokerQueue queue = queues.find(settings);
    if (queue == null) {
      return false;
    }
    String credential = stripper(queue).unlistedCredential(request, route);
    if (credential != null) {
      queue.reportUnlisted(credential);
    }
    return credential == null;
  }

  private CredentialStripper stripper(BrokerQueue queue) {
    return new CredentialStripper(queue.clients(), settings.keepHeaders(), settings.dropHeaders());
  }

  /**
   * Hands a write to the broker, without blocking.
   *
   * @param done runs later on {@code loop}: with the message's id once the broker has it on disk,
   *     or with null if it cannot be promised
   */
  public void offer(
      RequestHead request,
      byte[] body,
      IpAddress address,
      @Nullable String client,
      String requestId,
      PlaceholderValues values,
      WorkerEventLoop loop,
      Consumer<@Nullable String> done) {
    BrokerQueue queue = queues.find(settings);
    if (queue == null || !queue.isUp()) {
      loop.execute(() -> done.accept(null));
      return;
    }
    Instant now = Instant.ofEpochMilli(loop.epochMillisAt(loop.now()));
    CredentialStripper stripper = stripper(queue);
    Map<String, String> placeholders = stripper.placeholders(route, request, values);
    QueuedWrite write =
        QueuedWriteConverter.of(
            route.name(), request, address, client, requestId, placeholders, now, stripper);
    queue
        .add(write, body, settings.maxMessages())
        .thenAcceptAsync(stored -> done.accept(stored ? write.id() : null), loop);
  }
}
