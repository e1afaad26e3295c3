package dev.weir.gateway.source;

import static java.util.stream.Collectors.joining;

import dev.weir.policy.Problem;
import java.util.List;

/** A policy that cannot be loaded or applied. The message has a line for each cause. */
public final class RefusedException extends Exception {
  private final transient List<Problem> problems;

  RefusedException(List<Problem> problems) {
    super(problems.stream().map(Problem::toString).collect(joining("\n")));
    this.problems = List.copyOf(problems);
  }

  /** For a cause that has no place in the text, and so is put at its start. */
  public RefusedException(String cause) {
    super(cause);
    problems = List.of(new Problem("", 1, 1, cause));
  }

  public List<Problem> problems() {
    return problems;
  }
}
