package dev.weir.redis.client;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.redis.ArrayRedisMessage;
import io.netty.handler.codec.redis.ErrorRedisMessage;
import io.netty.handler.codec.redis.FullBulkStringRedisMessage;
import io.netty.handler.codec.redis.IntegerRedisMessage;
import io.netty.handler.codec.redis.RedisArrayAggregator;
import io.netty.handler.codec.redis.RedisBulkStringAggregator;
import io.netty.handler.codec.redis.RedisDecoder;
import io.netty.handler.codec.redis.RedisMessage;
import io.netty.handler.codec.redis.SimpleStringRedisMessage;
import io.netty.util.ReferenceCountUtil;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One socket to Redis, whose replies come in the order of its commands. It never buffers,
 * reconnects, repeats or times out. Only its event loop may use it.
 */
final class RedisConnection extends ChannelInboundHandlerAdapter {
  /** The scripts that were sent whole on it. */
  final Set<RedisClient.LuaScript> scripts = new HashSet<>();

  private static final int MAX_ARRAY_LENGTH = 1_000_000;
  private static final int MAX_ARRAY_DEPTH = 16;

  final Channel channel;
  private final ArrayDeque<RedisCommand> pendingReplies = new ArrayDeque<>();
  private @Nullable Throwable failure;

  RedisConnection(Channel channel) {
    this.channel = channel;
    channel
        .pipeline()
        .addLast(
            new RedisDecoder(),
            new RedisBulkStringAggregator(),
            new RedisArrayAggregator(MAX_ARRAY_LENGTH, MAX_ARRAY_DEPTH),
            this);
  }

  boolean isOpen() {
    return channel.isActive();
  }

  RedisCommand send(RedisCommand command) {
    if (isOpen()) {
      pendingReplies.add(command);
      channel.writeAndFlush(command.encode(channel.alloc()), channel.voidPromise());
    } else {
      command.completeExceptionally(cause());
    }
    return command;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    Object reply;
    try {
      reply = valueOf((RedisMessage) message);
    } finally {
      ReferenceCountUtil.release(message);
    }
    RedisCommand command = pendingReplies.poll();
    if (command == null) {
      // Redis says why before it closes a connection that it will not serve.
      failure = reply instanceof RedisErrorException error ? error : null;
      context.close();
    } else if (reply instanceof RedisErrorException error) {
      command.completeExceptionally(error);
    } else {
      command.complete(reply);
    }
  }

  private static @Nullable Object valueOf(RedisMessage message) {
    if (message instanceof FullBulkStringRedisMessage bulk) {
      return bulk.isNull() ? null : ByteBufUtil.getBytes(bulk.content());
    } else if (message instanceof ErrorRedisMessage error) {
      return new RedisErrorException(error.content());
    } else if (message instanceof SimpleStringRedisMessage text) {
      return RedisCommand.bytes(text.content());
    } else if (message instanceof IntegerRedisMessage number) {
      return number.value();
    }
    return ((ArrayRedisMessage) message).children().stream().map(RedisConnection::valueOf).toList();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    failure = failure == null ? cause : failure;
    context.close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    while (!pendingReplies.isEmpty()) {
      pendingReplies.remove().completeExceptionally(cause());
    }
  }

  private Throwable cause() {
    return failure == null ? new ClosedChannelException() : failure;
  }
}
