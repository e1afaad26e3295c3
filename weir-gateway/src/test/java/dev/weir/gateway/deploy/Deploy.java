package dev.weir.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Program;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The files under {@code deploy/}, and the programs that check them. */
final class Deploy {
  static final JsonMapper JSON = new JsonMapper();

  private Deploy() {}

  static String path(String file) {
    return Path.of("../deploy", file).toString();
  }

  static String text(String file) {
    try {
      return Files.readString(Path.of(path(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<JsonNode> documents(String file) {
    List<JsonNode> documents = new ArrayList<>();
    for (Object document : new Load(LoadSettings.builder().build()).loadAllFromString(text(file))) {
      documents.add(JSON.valueToTree(document));
    }
    return documents;
  }

  /** The pattern's first group, wherever the file matches it. */
  static List<String> find(String file, String pattern) {
    return Pattern.compile(pattern).matcher(text(file)).results().map(m -> m.group(1)).toList();
  }

  /** What a program prints, which must succeed. */
  static String run(String... command) {
    Program ended = Program.run(List.of(command));
    assertThat(ended.exit()).as(ended.output()).isZero();
    return ended.output();
  }
}
