package dev.weir.policy.yaml;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The files that a policy names, each with the place where it first does. */
public final class NamedFiles {
  /** A key, and the path as it is written there. */
  public record Mention(Place place, String key, String written) {}

  private final String policyFile;
  private final Map<Path, Mention> mentions = new HashMap<>();

  NamedFiles(String policyFile) {
    this.policyFile = policyFile;
  }

  /** Gives the absolute path; a relative one starts at the policy file's folder. */
  public Path add(Path path, Mention mention) {
    Path file = Path.of(policyFile).resolveSibling(path).toAbsolutePath();
    mentions.putIfAbsent(file, mention);
    return file;
  }

  Mention of(Path file) {
    return Objects.requireNonNull(mentions.get(file));
  }
}
