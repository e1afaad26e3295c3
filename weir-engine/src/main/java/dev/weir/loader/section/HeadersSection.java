package dev.weir.loader.section;

import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.HttpTypes;
import dev.weir.template.TextTemplate;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Headers that a policy has Weir send: with a request, with a response, or with every response. */
final class HeadersSection {
  private static final SettingType<Map<String, ValueWithPosition<String>>> WRITTEN =
      ScalarSettingType.TEXT.located().byName(HttpTypes.RESPONSE_HEADER);

  static final SettingType<Map<String, String>> HEADERS = WRITTEN.then(HeadersSection::checked);

  static final SettingKey<Map<String, String>> SET_HEADERS =
      SettingKey.of(
              "set_headers",
              WRITTEN.then(HeadersSection::forUpstream),
              "Headers for the upstream, which replace the client's. `\"\"` removes one. `Host` may be set. Values may hold [placeholders](http.md#placeholders).")
          .orEmpty()
          .mistakenFor("proxy_set_header", "request_headers", "add_headers");
  static final SettingKey<Map<String, String>> RESPONSE_HEADERS =
      SettingKey.of(
              "response_headers",
              WRITTEN.then(HeadersSection::templates),
              "Headers for every response, including Weir's own. They replace the upstream's. `\"\"` removes one. The top level's, the group's and the route's are merged by name. Values may hold [placeholders](http.md#placeholders).")
          .orEmpty()
          .mistakenFor("add_header");

  private HeadersSection() {}

  /** Each level's headers over those of the levels before it, whatever their letter case. */
  static Map<String, String> merged(
      SettingKey<Map<String, String>> setting, SectionValues... levels) {
    Map<String, String> merged = new LinkedHashMap<>();
    for (SectionValues level : levels) {
      for (Map.Entry<String, String> header : level.get(setting).entrySet()) {
        merged.keySet().removeIf(header.getKey()::equalsIgnoreCase);
        merged.put(header.getKey(), header.getValue());
      }
    }
    return Collections.unmodifiableMap(merged);
  }

  private static Map<String, String> checked(Map<String, ValueWithPosition<String>> written) {
    Map<String, String> headers = new LinkedHashMap<>();
    Set<String> names = new HashSet<>();
    for (Map.Entry<String, ValueWithPosition<String>> header : written.entrySet()) {
      ValueWithPosition<String> value = header.getValue();
      if (!names.add(header.getKey().toLowerCase(Locale.ROOT))) {
        value.slot().keyError("'" + header.getKey() + "' is repeated, in another spelling");
      }
      if (!HttpTypes.isHeaderValue(value.value().strip())) {
        value.slot().error("a header's value is one line of printable ASCII");
      }
      headers.put(header.getKey(), value.value().strip());
    }
    return Collections.unmodifiableMap(headers);
  }

  private static Map<String, String> forUpstream(Map<String, ValueWithPosition<String>> written) {
    for (Map.Entry<String, ValueWithPosition<String>> header : written.entrySet()) {
      String name = header.getKey().toLowerCase(Locale.ROOT);
      String value = header.getValue().value().strip();
      SettingValue slot = header.getValue().slot();
      if (name.equals("expect") || name.equals("http2-settings")) {
        slot.keyError("'" + header.getKey() + "' belongs to one connection; remove it");
      } else if (name.equals("host")
          && TextTemplate.ofRequest(value).isLiteral()
          && !value.matches("([\\w.-]+|\\[[\\w:.]+])(:[0-9]+)?")) {
        slot.error("write HOST or HOST:PORT; 'preserve_host: false' sends the server's own name");
      }
    }
    return templates(written);
  }

  private static Map<String, String> templates(Map<String, ValueWithPosition<String>> written) {
    written.values().forEach(value -> PlaceholderCheck.warnOfText(value.slot()));
    return checked(written);
  }
}
