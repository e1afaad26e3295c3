package dev.weir.spring;

import dev.weir.guard.BadPolicyException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a bad policy or annotation in place of a stack trace. */
final class PolicyFailureAnalyzer extends AbstractFailureAnalyzer<BadPolicyException> {
  @Override
  protected FailureAnalysis analyze(Throwable whole, BadPolicyException cause) {
    return new FailureAnalysis(
        cause.getMessage(), "Correct this, or set weir.enabled=false to run unprotected.", cause);
  }
}
