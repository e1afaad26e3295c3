package dev.weir.gateway.proxy;

import dev.weir.engine.admission.AdmissionRules;
import dev.weir.engine.admission.RequestContext;
import dev.weir.engine.limit.CompiledLimit;

/**
 * Admits a request that Weir sends for a client who was checked and charged before. No client waits
 * for it, so it gives way to every other request.
 */
final class BackgroundRequestRules implements AdmissionRules {
  @Override
  public CompiledLimit[] limits(CompiledLimit[] usual, RequestContext request) {
    return new CompiledLimit[0];
  }

  @Override
  public boolean checksClient() {
    return false;
  }

  @Override
  public boolean mayFallBack() {
    return false;
  }

  @Override
  public int priority(int usual) {
    return Integer.MIN_VALUE;
  }
}
