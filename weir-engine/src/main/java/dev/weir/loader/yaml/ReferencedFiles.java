package dev.weir.loader.yaml;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The files that a policy names, each with the place where it first does. */
public final class ReferencedFiles {
  /** A key, and the path as it is written there. */
  public record FileReference(FilePosition place, String key, String written) {}

  private final String policyFile;
  private final ProblemCollector problems;
  private final Map<Path, FileReference> mentions = new HashMap<>();
  private Set<FilePosition> refused = Set.of();
  private String refusal = "";

  ReferencedFiles(String policyFile, ProblemCollector problems) {
    this.policyFile = policyFile;
    this.problems = problems;
  }

  /** Ends the reading at a file that is named at one of these places, before it can be opened. */
  public void refuseAt(Set<FilePosition> places, String cause) {
    refused = places;
    refusal = cause;
  }

  /** Gives the absolute path; a relative one starts at the policy file's folder. */
  public Path add(Path path, FileReference mention) {
    if (refused.contains(mention.place())) {
      throw problems.fatal(mention.place(), mention.key() + ": " + refusal);
    }
    Path file = Path.of(policyFile).resolveSibling(path).toAbsolutePath();
    mentions.putIfAbsent(file, mention);
    return file;
  }

  FileReference of(Path file) {
    return Objects.requireNonNull(mentions.get(file));
  }
}
