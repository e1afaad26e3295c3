package dev.weir.route;

import dev.weir.policy.Conditions;
import dev.weir.request.Request;
import dev.weir.request.Target;
import dev.weir.request.Text;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The condition on one header or query parameter. */
final class FieldTest {
  private final boolean isHeader;
  private final String name;
  private final Conditions.ValueTest test;

  /** The value to equal, in the form in which the request gives it. */
  private final @Nullable String expected;

  FieldTest(boolean isHeader, String name, Conditions.ValueTest test) {
    this.isHeader = isHeader;
    this.name = name;
    this.test = test;
    if (test instanceof Conditions.Equals equals) {
      this.expected = isHeader ? Text.toBytes(equals.value()) : equals.value();
    } else {
      this.expected = null;
    }
  }

  /** Whether one occurrence passes or, if {@code surely}, every one does and there is one. */
  boolean holds(Request request, Target target, boolean surely) {
    if (isHeader && request instanceof Announced announced) {
      if (announced.names(name)) {
        return !(test instanceof Conditions.Present wanted) || wanted.present();
      }
      if (Announced.mayGoUnnamed(name)) {
        return true;
      }
    }
    Iterator<? extends CharSequence> values =
        isHeader ? request.header(name) : target.query(name).iterator();
    if (test instanceof Conditions.Present wanted) {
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
    if (test instanceof Conditions.Matches matches) {
      return matches
          .regex()
          .matches(isHeader ? Text.fromBytes(value.toString()) : value.toString());
    }
    return expected != null && expected.contentEquals(value);
  }

  /** Names the field but not the value, which may be a secret. */
  @Override
  public String toString() {
    return (isHeader ? "the header " : "the query parameter ") + name;
  }
}
