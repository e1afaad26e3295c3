package dev.weir.gateway.kit;

import dev.weir.plugin.queue.QueueBroker;
import dev.weir.plugin.queue.QueueConnection;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.plugin.queue.ReceivedMessage;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/** A user's own broker, at {@code memory://up}. Any other host refuses to connect. */
public final class MemoryBroker implements QueueBroker {
  public static final String URL = "memory://up";

  private static final Map<String, Deque<Message>> QUEUES = new ConcurrentHashMap<>();

  public static final class Message implements ReceivedMessage {
    private final String queue;
    private final QueuedWrite write;
    private final byte[] body;
    private final int attempts;
    public final String deadReason;
    private List<Message> taken;

    public Message(String queue, QueuedWrite write, byte[] body, int attempts, String deadReason) {
      this.queue = queue;
      this.write = write;
      this.body = body;
      this.attempts = attempts;
      this.deadReason = deadReason;
    }

    @Override
    public String id() {
      return write.id();
    }

    @Override
    public QueuedWrite write() {
      return write;
    }

    @Override
    public byte[] body() {
      return body;
    }

    @Override
    public int attempts() {
      return attempts;
    }

    @Override
    public void acknowledge() {
      taken.remove(this);
    }

    @Override
    public void requeue() {
      taken.remove(this);
      queue(queue).addFirst(this);
    }
  }

  public static Deque<Message> queue(String name) {
    return QUEUES.computeIfAbsent(name, first -> new ConcurrentLinkedDeque<>());
  }

  @Override
  public Set<String> schemes() {
    return Set.of("memory");
  }

  @Override
  public QueueConnection connect(String url, String label) throws IOException {
    if (!url.equals(URL)) {
      throw new IOException(URI.create(url).getHost() + " refuses " + url);
    }
    return new MemoryConnection();
  }

  private static final class MemoryConnection implements QueueConnection {
    private final List<Message> taken = new ArrayList<>();

    @Override
    public long declare(String name) {
      return queue(name).size();
    }

    @Override
    public CompletionStage<Boolean> publish(String name, QueuedWrite write, byte[] body) {
      return CompletableFuture.completedFuture(
          queue(name).add(new Message(name, write, body, 0, null)));
    }

    @Override
    public CompletionStage<Boolean> publishCopy(
        String name, ReceivedMessage message, int attempts, String deadReason) {
      Message copy = new Message(name, message.write(), message.body(), attempts, deadReason);
      return CompletableFuture.completedFuture(queue(name).add(copy));
    }

    @Override
    public ReceivedMessage take(String name) {
      Message message = queue(name).poll();
      if (message != null) {
        message.taken = taken;
        taken.add(message);
      }
      return message;
    }

    @Override
    public void close() {
      while (!taken.isEmpty()) {
        taken.get(taken.size() - 1).requeue();
      }
    }
  }
}
