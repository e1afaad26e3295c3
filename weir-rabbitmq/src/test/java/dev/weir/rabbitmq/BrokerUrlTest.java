package dev.weir.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrokerUrlTest {
  private final ConnectionFactory factory = new ConnectionFactory();

  @ParameterizedTest
  @CsvSource({
    "amqp://mq.test, guest guest mq.test 5672 /",
    "amqp://ann:p%40ss+%C3%A9@mq.test:1234/, ann p@ss+é mq.test 1234 /",
    "amqps://ann:pw@[::1]/%2f, ann pw [::1] 5671 /",
    "amqps://ann:pw@mq.test/50%25?heartbeat=3, ann pw mq.test 5671 50%"
  })
  void eachPartIsRead(String url, String parts) throws IOException {
    BrokerUrl.configure(factory, url);

    assertThat(
            List.of(
                factory.getUsername(),
                factory.getPassword(),
                factory.getHost(),
                Integer.toString(factory.getPort()),
                factory.getVirtualHost()))
        .containsExactly(parts.split(" "));
  }

  @Test
  void anErrorDoesNotQuoteTheUrl() {
    assertThatIOException()
        .isThrownBy(() -> BrokerUrl.configure(factory, "amqp://ann:SECRET@mq.test?heartbeat=x"))
        .withNoCause()
        .withMessageNotContaining("SECRET");
  }
}
