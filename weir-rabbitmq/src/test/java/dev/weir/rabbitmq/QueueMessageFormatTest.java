package dev.weir.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.impl.Frame;
import dev.weir.plugin.queue.QueuedWrite;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class QueueMessageFormatTest {
  private static final String ID = "0b9f6c1e-5a57-4c0b-9d53-2f1f0c7a8e11";
  private static final QueuedWrite WRITE =
      new QueuedWrite(
          ID,
          Instant.parse("2026-03-02T10:00:00Z"),
          "orders",
          "POST",
          "/orders?express=1",
          "shop.example",
          true,
          Map.of(
              "content-disposition", "inline; filename=\"cafÃ©.json\"",
              "content-type", "application/json",
              "idempotency-key", ID,
              "x-request-id", "5d1c0e6f"),
          "203.0.113.7",
          "acme",
          Map.of());

  @Test
  void formatOneOpens() throws IOException {
    assertThat(QueueMessageFormat.decode(formatOne())).isEqualTo(WRITE);
  }

  @Test
  void formatOneIsWhatIsWritten() throws IOException {
    assertThat(received(QueueMessageFormat.encode(WRITE))).isEqualTo(formatOne());
  }

  @Test
  void theValuesOfPlaceholdersTravelWithAMessage() throws IOException {
    QueuedWrite write =
        new QueuedWrite(
            ID,
            WRITE.queuedAt(),
            "orders",
            "POST",
            "/",
            null,
            false,
            Map.of(),
            "203.0.113.7",
            null,
            Map.of("claim:sub", "ann"));
    assertThat(QueueMessageFormat.decode(received(QueueMessageFormat.encode(write))))
        .isEqualTo(write);
  }

  @Test
  void attemptsTravelWithAMessageUntilItHasBeenADeadLetter() throws IOException {
    BasicProperties again = received(QueueMessageFormat.noted(formatOne(), 3, null, 0));
    BasicProperties dead = received(QueueMessageFormat.noted(again, 4, "status 500", 0));

    assertThat(QueueMessageFormat.attempts(again)).isEqualTo(3);
    assertThat(QueueMessageFormat.attempts(dead)).isZero();
    assertThat(QueueMessageFormat.decode(dead)).isEqualTo(WRITE);
  }

  @Test
  void aMessageThatFillsItsFrameMovesWithoutNotes() throws IOException {
    int size = formatOne().toFrame(0, 0).size();

    assertThat(QueueMessageFormat.noted(formatOne(), 1, "status 400", size)).isEqualTo(formatOne());
  }

  private static BasicProperties formatOne() throws IOException {
    try (InputStream file = QueueMessageFormatTest.class.getResourceAsStream("format-1.json")) {
      JsonNode json = JsonMapper.shared().readTree(file);
      return received(
          new BasicProperties.Builder()
              .messageId(json.get("message_id").asString())
              .appId(json.get("app_id").asString())
              .deliveryMode(json.get("delivery_mode").asInt())
              .timestamp(Date.from(Instant.ofEpochSecond(json.get("timestamp").asLong())))
              .contentType(json.get("content_type").asString())
              .headers(
                  JsonMapper.shared()
                      .convertValue(
                          json.get("headers"), new TypeReference<Map<String, Object>>() {}))
              .build());
    }
  }

  private static BasicProperties received(BasicProperties sent) throws IOException {
    Frame frame = sent.toFrame(0, 0);
    DataInputStream bytes = frame.getInputStream();
    bytes.readShort();
    return new BasicProperties(bytes);
  }
}
