package dev.weir.log;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/** One object of JSON, flattened: the texts of each member, by its dotted path. Null has none. */
final class JsonMembers {
  private static final int MAX_DEPTH = 8;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).maxNameLength(256).build())
          .build();

  private final Map<String, List<String>> members = new HashMap<>(32);

  private JsonMembers() {}

  /** Null unless the bytes are one whole object. */
  static @Nullable JsonMembers parse(byte[] bytes) {
    try (JsonParser json = JSON.createParser(ObjectReadContext.empty(), bytes)) {
      JsonMembers object = new JsonMembers();
      json.nextToken();
      object.readObject(json, "");
      return json.nextToken() == null ? object : null;
    } catch (JacksonException e) {
      return null;
    }
  }

  private void readObject(JsonParser json, String prefix) {
    for (String name = json.nextName(); name != null; name = json.nextName()) {
      String path = prefix.isEmpty() ? name : prefix + name;
      switch (json.nextToken()) {
        case START_OBJECT -> readObject(json, path + ".");
        case START_ARRAY -> members.put(path, readArray(json));
        case VALUE_NULL -> members.put(path, List.of());
        default -> members.put(path, List.of(json.getString()));
      }
    }
  }

  private static List<String> readArray(JsonParser json) {
    List<String> values = new ArrayList<>(1);
    for (JsonToken next = json.nextToken(); next != JsonToken.END_ARRAY; next = json.nextToken()) {
      if (next.isStructStart()) {
        json.skipChildren();
      } else if (next != JsonToken.VALUE_NULL) {
        values.add(json.getString());
      }
    }
    return values;
  }

  /** Null if there is no such member, or no name is given. */
  @Nullable List<String> all(@Nullable String path) {
    return members.get(path);
  }

  @Nullable String first(@Nullable String path) {
    List<String> values = members.get(path);
    return values == null || values.isEmpty() ? null : values.get(0);
  }

  /** The members of an object within, by their own names. */
  Map<String, List<String>> within(@Nullable String path) {
    Map<String, List<String>> inner = new HashMap<>(4);
    if (path != null) {
      members.forEach(
          (name, values) -> {
            if (name.startsWith(path) && name.startsWith(".", path.length())) {
              inner.put(name.substring(path.length() + 1), values);
            }
          });
    }
    return inner;
  }
}
