package dev.weir.gateway.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.OutgoingResponse;
import dev.weir.plugin.Settings;
import java.io.IOException;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;

/** A gateway whose route {@code /api} has a test's filter, and whose {@code /other} has none. */
abstract class PluginFixture extends GatewayFixture {
  interface OnRequest {
    Action apply(FilterContext context) throws Exception;
  }

  static Filter onRequest(OnRequest code) {
    return new Filter() {
      @Override
      public Action onRequest(FilterContext context) throws Exception {
        return code.apply(context);
      }
    };
  }

  static Filter onResponse(Consumer<OutgoingResponse> code) {
    return new Filter() {
      @Override
      public void onResponse(FilterContext context, OutgoingResponse response) {
        code.accept(response);
      }
    };
  }

  static String routes(String settings, String more) {
    return """
        routes:
          api: { path: /api/**, to: BACKEND, filters: { scripted: %s }, %s }
          other: { path: /other, to: BACKEND }
        """
        .formatted(settings, more);
  }

  void startWith(Filter filter) throws IOException {
    startWith(filter, "");
  }

  void startWith(Filter filter, String more) throws IOException {
    startWith(settings -> filter, "{}", more);
  }

  void startWith(Function<Settings, Filter> filters, String settings, String more)
      throws IOException {
    ScriptedFilters.NEXT.set(filters);
    start(routes(settings, more));
  }

  Message post(String target, String body) {
    return connect()
        .send(Wire.request("POST " + target, "Content-Length: " + body.length()) + body)
        .read();
  }

  static byte[] upper(byte[] body) {
    return new String(body, UTF_8).toUpperCase(Locale.ROOT).getBytes(UTF_8);
  }
}
