package dev.weir.gateway.source;

import static java.util.stream.Collectors.joining;

import dev.weir.policy.PolicyProblem;
import java.util.List;

/** A policy that cannot be loaded or applied. The message has a line for each cause. */
public final class PolicyRejectedException extends Exception {
  private final transient List<PolicyProblem> problems;

  PolicyRejectedException(List<PolicyProblem> problems) {
    super(problems.stream().map(PolicyProblem::toString).collect(joining("\n")));
    this.problems = List.copyOf(problems);
  }

  /** For a cause that has no place in the text, and so is put at its start. */
  public PolicyRejectedException(String cause) {
    super(cause);
    problems = List.of(new PolicyProblem("", 1, 1, cause));
  }

  public List<PolicyProblem> problems() {
    return problems;
  }
}
