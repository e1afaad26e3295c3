package dev.weir.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.concurrent.TimeoutException;

/** Turns the client's exceptions, which bury the broker's reply, into ones that state it. */
final class RabbitErrorTranslator {
  interface BrokerCall<T> {
    T run() throws IOException, TimeoutException;
  }

  private RabbitErrorTranslator() {}

  static <T> T described(BrokerCall<T> call) throws IOException {
    try {
      return call.run();
    } catch (IOException | TimeoutException | ShutdownSignalException e) {
      throw new IOException(describe(e));
    }
  }

  static String describe(Throwable fault) {
    Throwable root = fault;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String reply = root instanceof ShutdownSignalException signal ? replyText(signal) : "";
    if (!reply.isEmpty()) {
      return reply;
    }
    return root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
  }

  /** The broker's own words, or nothing if it did not close the channel or connection itself. */
  static String replyText(ShutdownSignalException signal) {
    if (signal.getReason() instanceof AMQP.Channel.Close close) {
      return close.getReplyText();
    }
    return signal.getReason() instanceof AMQP.Connection.Close close ? close.getReplyText() : "";
  }
}
