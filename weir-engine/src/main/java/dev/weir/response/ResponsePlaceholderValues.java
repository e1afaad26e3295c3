package dev.weir.response;

import dev.weir.engine.admission.AdmissionDecision;
import dev.weir.engine.admission.Ticket;
import dev.weir.request.RequestIds;
import dev.weir.template.Placeholder;
import dev.weir.template.PlaceholderValues;
import dev.weir.template.TextTemplate;
import org.jspecify.annotations.Nullable;

/** Fills the templates of one of Weir's own responses, from a request and the decision about it. */
public record ResponsePlaceholderValues(Ticket ticket, EncodedLimitNames names)
    implements PlaceholderValues {
  @Override
  public @Nullable String valueOf(Placeholder placeholder) {
    if (!placeholder.kind().isOfRefusal()) {
      return ticket.context().valueOf(placeholder);
    }
    StringSink text = new StringSink();
    write(placeholder.kind(), false, false, text);
    return text.toString();
  }

  @Override
  public @Nullable String escapedValueOf(Placeholder placeholder) {
    return ticket.context().escapedValueOf(placeholder);
  }

  /** Writes a body, in which the request's id is the only value that a client can choose. */
  public void writeBody(TextTemplate body, TextSink text) {
    for (int i = 0; i < body.parts().size(); i++) {
      TextTemplate.TemplatePart part = body.parts().get(i);
      text.add(part.before());
      write(part.placeholder().kind(), body.isJson(), part.typed(), text);
    }
    text.add(body.tail());
  }

  private void write(Placeholder.PlaceholderKind kind, boolean json, boolean typed, TextSink text) {
    AdmissionDecision decision = ticket.decision();
    switch (kind) {
      case REQUEST_ID -> addName(RequestIds.asJson(ticket.context().requestId()), typed, text);
      case VIOLATED_POLICIES -> addViolated(json, typed, text);
      case LIMIT -> text.add(decision.rateAt(decision.tightest()).burst());
      case REMAINING -> text.add(decision.remainingAt(decision.tightest()));
      case RETRY_AFTER -> {
        if (decision.retryAfterSeconds() >= 0) {
          text.add(decision.retryAfterSeconds());
        } else if (typed) {
          text.add("null");
        }
      }
      case ALGORITHM ->
          addName(decision.limitAt(decision.tightest()).limit().algorithm().label(), typed, text);
      default -> throw new IllegalArgumentException("A body cannot hold " + kind);
    }
  }

  private void addViolated(boolean json, boolean typed, TextSink text) {
    AdmissionDecision decision = ticket.decision();
    if (typed) {
      text.add('[');
    }
    int start = text.length();
    for (int i = 0; i < decision.appliedLimits(); i++) {
      if (decision.violatedAt(i)) {
        if (text.length() > start) {
          text.add(',');
        }
        EncodedLimitNames.EncodedName name = names.of(decision, i);
        addName(json ? name.json() : name.text(), typed, text);
      }
    }
    if (typed) {
      text.add(']');
    }
  }

  private static void addName(CharSequence name, boolean quoted, TextSink text) {
    if (quoted) {
      text.add('"').add(name).add('"');
    } else {
      text.add(name);
    }
  }
}
