package dev.weir.loader;

import static java.util.stream.Collectors.joining;

import dev.weir.policy.PolicyProblem;
import java.util.List;

/** A policy that cannot be used. The message is its problems, one on each line. */
public final class PolicyException extends Exception {
  private final List<PolicyProblem> problems;

  PolicyException(List<PolicyProblem> problems) {
    super(problems.stream().map(PolicyProblem::toString).collect(joining("\n")));
    this.problems = List.copyOf(problems);
  }

  /** Every error, in the file's order; at least one. */
  public List<PolicyProblem> problems() {
    return problems;
  }
}
