package dev.weir.loader.yaml;

import dev.weir.policy.PolicyProblem;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects a file's problems. One met twice, through an alias or a group, is kept once. */
public final class PolicyProblemCollector {
  private static final int MAX_PROBLEMS = 500;
  private static final int MAX_CAUSE_CHARS = 600;

  private final String file;
  private final ReferencedFiles namedFiles;
  private final Set<PolicyProblem> errors = new LinkedHashSet<>();
  private final Set<PolicyProblem> warnings = new LinkedHashSet<>();

  public PolicyProblemCollector(String file) {
    this.file = file;
    this.namedFiles = new ReferencedFiles(file, this);
  }

  public ReferencedFiles namedFiles() {
    return namedFiles;
  }

  /** A problem with a file that the policy names; {@code fault} goes on from the file's name. */
  public PolicyProblem about(Path named, String fault) {
    ReferencedFiles.FileReference mention = namedFiles.of(named);
    return problem(mention.place(), mention.key() + ": '" + mention.written() + "' " + fault);
  }

  /** Ends the reading, once its reason has been collected. */
  public static final class FatalProblemException extends RuntimeException {
    private FatalProblemException() {
      super(null, null, false, false);
    }
  }

  /**
   * Notes an error.
   *
   * @throws Fatal when there are too many to be of use
   */
  public void error(FilePosition place, String cause) {
    if (errors.size() == MAX_PROBLEMS) {
      throw fatal(place, "checking stopped after " + MAX_PROBLEMS + " errors");
    }
    errors.add(problem(place, cause));
  }

  public void warn(FilePosition place, String cause) {
    if (warnings.size() < MAX_PROBLEMS) {
      warnings.add(problem(place, cause));
    }
  }

  FatalProblemException fatal(FilePosition place, String cause) {
    errors.add(problem(place, cause));
    return new FatalProblemException();
  }

  public boolean hasErrors() {
    return !errors.isEmpty();
  }

  public List<PolicyProblem> errors() {
    return inOrder(errors);
  }

  public List<PolicyProblem> warnings() {
    return inOrder(warnings);
  }

  private static List<PolicyProblem> inOrder(Set<PolicyProblem> problems) {
    if (problems.size() < 2) {
      return List.copyOf(problems);
    }
    return problems.stream()
        .sorted(
            Comparator.comparingInt(PolicyProblem::line).thenComparingInt(PolicyProblem::column))
        .toList();
  }

  /** Causes quote the file, so they are cut short and made safe for a terminal here. */
  private PolicyProblem problem(FilePosition place, String cause) {
    StringBuilder line = new StringBuilder();
    for (int c : cause.codePoints().limit(MAX_CAUSE_CHARS).toArray()) {
      if (Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) {
        line.append(String.format("\\u%04x", c));
      } else {
        line.appendCodePoint(c);
      }
    }
    if (cause.codePointCount(0, cause.length()) > MAX_CAUSE_CHARS) {
      line.append("...");
    }
    return new PolicyProblem(file, place.line(), place.column(), line.toString());
  }
}
