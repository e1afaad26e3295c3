package dev.weir.gateway.kit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A request or an answer as it crossed the wire. */
public record Message(String line, List<String> fields, String body, List<String> trailers) {
  public int status() {
    return Integer.parseInt(line.split(" ")[1]);
  }

  public String target() {
    return line.split(" ")[1];
  }

  public List<String> headers(String name) {
    return fields.stream()
        .filter(field -> field.regionMatches(true, 0, name + ":", 0, name.length() + 1))
        .map(field -> field.substring(name.length() + 1).trim())
        .toList();
  }

  /** Every line of a field joined by " | ", so that a repeat shows; null if there is none. */
  public String header(String name) {
    return headers(name).isEmpty() ? null : String.join(" | ", headers(name));
  }

  public JsonNode json() {
    return JsonMapper.shared().readTree(body.getBytes(ISO_8859_1));
  }
}
