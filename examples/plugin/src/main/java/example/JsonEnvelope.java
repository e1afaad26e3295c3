package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.plugin.Action;
import dev.weir.plugin.BodyTransformer;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.FilterFactory;
import dev.weir.plugin.OutgoingResponse;
import dev.weir.plugin.Setting;
import dev.weir.plugin.Settings;
import dev.weir.plugin.UpstreamRequest;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;

/** Turns an upstream's JSON response {@code X} into {@code {"data":X}}, as it streams. */
public final class JsonEnvelope implements FilterFactory {
  private static final Setting<String> FIELD =
      Setting.text("field", "The field to put the response in.")
          .map(JsonEnvelope::checked)
          .orElse("data");

  private static String checked(String field) {
    if (!field.matches("\\w+")) {
      throw new IllegalArgumentException("use only letters, digits and underscores");
    }
    return field;
  }

  @Override
  public String name() {
    return "json-envelope";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(FIELD);
  }

  @Override
  public Filter create(Settings settings) {
    return new Wrapping("{\"" + settings.get(FIELD) + "\":");
  }

  private record Wrapping(String opening) implements Filter {
    /** Asks for the whole body, uncompressed. */
    @Override
    public Action onUpstreamRequest(FilterContext context, UpstreamRequest request) {
      request.headers().set("Accept-Encoding", "identity");
      request.headers().remove("Range");
      return Action.CONTINUE;
    }

    @Override
    public void onResponse(FilterContext context, OutgoingResponse response) {
      String type = response.headers().get("Content-Type");
      if (response.status() == 200
          && type != null
          && type.startsWith("application/json")
          && response.headers().get("Content-Encoding") == null) {
        response.transformBody(new Envelope(opening));
      }
    }
  }

  private static final class Envelope implements BodyTransformer {
    private final String opening;
    private boolean opened;

    Envelope(String opening) {
      this.opening = opening;
    }

    @Override
    public void onData(ByteBuffer data, Consumer<ByteBuffer> out) {
      if (!opened) {
        opened = true;
        out.accept(UTF_8.encode(opening));
      }
      out.accept(data);
    }

    @Override
    public void onEnd(Consumer<ByteBuffer> out) {
      out.accept(UTF_8.encode(opened ? "}" : opening + "null}"));
    }
  }
}
