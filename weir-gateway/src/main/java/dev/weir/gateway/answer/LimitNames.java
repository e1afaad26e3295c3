package dev.weir.gateway.answer;

import dev.weir.engine.Plan;
import dev.weir.engine.Ticket;
import dev.weir.gateway.loop.Bytes;
import io.netty.util.AsciiString;
import java.util.HexFormat;

/** Each limit's full name, spelled once for each kind of place that an answer puts it in. */
public final class LimitNames {
  /**
   * One name, without quotation marks.
   *
   * @param json for the inside of a JSON string
   * @param field for the inside of a structured field's string, which holds only ASCII
   */
  record Name(AsciiString text, AsciiString json, AsciiString field) {}

  private final Name[] names;

  public LimitNames(Plan plan) {
    names =
        plan.limits().stream().map(limit -> spell(limit.limit().fullName())).toArray(Name[]::new);
  }

  Name of(Ticket ticket, int standing) {
    return names[ticket.limitAt(standing).index()];
  }

  /** A name holds no control characters, so both kinds of string need the same two escapes. */
  private static Name spell(String name) {
    AsciiString json = Bytes.utf8(name.replace("\\", "\\\\").replace("\"", "\\\""));
    StringBuilder field = new StringBuilder();
    for (byte b : json.toByteArray()) {
      field.append(b < 0 ? "%" + HexFormat.of().toHexDigits(b) : Character.toString(b));
    }
    return new Name(Bytes.utf8(name), json, AsciiString.of(field));
  }
}
