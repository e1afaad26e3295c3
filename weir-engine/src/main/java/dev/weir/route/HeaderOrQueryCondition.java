package dev.weir.route;

import dev.weir.policy.MatchConditions;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The condition on one header or query parameter. */
final class HeaderOrQueryCondition {
  private final boolean isHeader;
  private final String name;
  private final MatchConditions.ValueTest test;

  /** The value to equal, in the form in which the request gives it. */
  private final @Nullable String expected;

  HeaderOrQueryCondition(boolean isHeader, String name, MatchConditions.ValueTest test) {
    this.isHeader = isHeader;
    this.name = name;
    this.test = test;
    if (test instanceof MatchConditions.Equals equals) {
      this.expected = isHeader ? Latin1Text.toBytes(equals.value()) : equals.value();
    } else {
      this.expected = null;
    }
  }

  /** Whether one occurrence passes or, if {@code surely}, every one does and there is one. */
  boolean holds(RequestView request, RequestTarget target, boolean surely) {
    if (isHeader && request instanceof PreflightTargetRequest announced) {
      if (announced.willHave(name)) {
        return !(test instanceof MatchConditions.Present wanted) || wanted.present();
      }
      if (announced.mayHave(name)) {
        return true;
      }
    }
    Iterator<? extends CharSequence> values =
        isHeader ? request.header(name) : target.query(name).iterator();
    if (test instanceof MatchConditions.Present wanted) {
      return values.hasNext() == wanted.present();
    }
    boolean passed = false;
    while (values.hasNext()) {
      passed = passes(values.next());
      if (passed != surely) {
        break;
      }
    }
    return passed;
  }

  private boolean passes(CharSequence value) {
    if (test instanceof MatchConditions.Matches matches) {
      return matches
          .regex()
          .matches(isHeader ? Latin1Text.fromBytes(value.toString()) : value.toString());
    }
    return expected != null && expected.contentEquals(value);
  }

  /** Names the header or parameter but not the value, which may be a secret. */
  @Override
  public String toString() {
    return (isHeader ? "the header " : "the query parameter ") + name;
  }
}
