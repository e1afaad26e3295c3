package dev.weir.loader;

import dev.weir.loader.yaml.PolicyProblemCollector;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyProblem;
import java.nio.file.Path;
import java.util.List;

/** A policy without errors, and what is needed to talk about it. */
public final class LoadedPolicy {
  private final String text;
  private final Policy policy;
  private final PolicyProblemCollector problems;

  LoadedPolicy(String text, Policy policy, PolicyProblemCollector problems) {
    this.text = text;
    this.policy = policy;
    this.problems = problems;
  }

  /** As it was written, with any secrets. */
  public String text() {
    return text;
  }

  public Policy policy() {
    return policy;
  }

  /** What is allowed but probably not meant, in the file's order. */
  public List<PolicyProblem> warnings() {
    return problems.warnings();
  }

  /**
   * A problem at the line that names a file.
   *
   * @param fault goes on from the file's name, as in "does not exist"
   */
  public PolicyProblem about(Path file, String fault) {
    return problems.about(file, fault);
  }
}
