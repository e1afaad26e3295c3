package dev.weir.policy;

/**
 * An error or a warning about a place in a policy. Lines and columns count from 1.
 *
 * @param cause one line, with a suggestion where there is one, and never a secret
 */
public record PolicyProblem(String file, int line, int column, String cause) {
  /** {@code FILE:LINE:COLUMN: warning: cause}. */
  public String asWarning() {
    return new PolicyProblem(file, line, column, "warning: " + cause).toString();
  }

  /** {@code FILE:LINE:COLUMN: cause}. */
  @Override
  public String toString() {
    return file + ":" + line + ":" + column + ": " + cause;
  }
}
