package dev.weir.policy;

import dev.weir.policy.yaml.References;
import java.util.List;

/** A policy without errors, and what is needed to talk about it. */
public final class LoadedPolicy {
  private final Policy policy;
  private final List<Problem> warnings;
  private final References references;

  LoadedPolicy(Policy policy, List<Problem> warnings, References references) {
    this.policy = policy;
    this.warnings = warnings;
    this.references = references;
  }

  public Policy policy() {
    return policy;
  }

  /** What is allowed but probably not meant, in the file's order. */
  public List<Problem> warnings() {
    return warnings;
  }

  /**
   * How to show one of the policy's values to a person: as written, with its {@code ${NAME}}, if it
   * came from the environment, and otherwise as it is.
   */
  public String shown(String value) {
    return references.shown(value);
  }
}
