package dev.weir.response;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.admission.AdmissionDecision;
import dev.weir.request.Latin1Text;
import java.util.HexFormat;

/** Each limit's full name, spelled once for each kind of place that a response puts it in. */
public final class EncodedLimitNames {
  /**
   * One name, without quotation marks.
   *
   * @param json for the inside of a JSON string
   * @param header for the inside of a structured field's string, which holds only ASCII
   */
  record EncodedName(String text, String json, String header) {}

  private final EncodedName[] names;

  public EncodedLimitNames(CompiledPolicy compiled) {
    names =
        compiled.limits().stream()
            .map(limit -> spell(limit.limit().fullName()))
            .toArray(EncodedName[]::new);
  }

  EncodedName of(AdmissionDecision decision, int applied) {
    return names[decision.limitAt(applied).index()];
  }

  /** A name holds no control characters, so both kinds of string need the same two escapes. */
  private static EncodedName spell(String name) {
    String json = Latin1Text.toBytes(name.replace("\\", "\\\\").replace("\"", "\\\""));
    StringBuilder field = new StringBuilder();
    for (int i = 0; i < json.length(); i++) {
      byte b = (byte) json.charAt(i);
      field.append(b < 0 ? "%" + HexFormat.of().toHexDigits(b) : Character.toString(b));
    }
    return new EncodedName(Latin1Text.toBytes(name), json, field.toString());
  }
}
