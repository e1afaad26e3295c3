package dev.weir.gateway.response;

import dev.weir.engine.admission.AdmissionDecision;
import dev.weir.gateway.http.FilteringHeaderWriter;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.transport.ByteBuilder;
import dev.weir.gateway.transport.WorkerLoop;
import dev.weir.policy.FixedResponse;
import dev.weir.response.LimitNames;
import dev.weir.response.RefusalTemplate;
import dev.weir.response.ResponseTemplate;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** A {@code respond} or a {@code refusal}, ready to be sent. */
public final class CompiledResponse {

  private record Field(AsciiString name, RefusalTemplate value) {}

  private final HttpResponseStatus status;
  private final @Nullable AsciiString type;
  private final Field[] fields;
  private final RefusalTemplate body;

  public CompiledResponse(ResponseTemplate wording) {
    status = HttpResponseStatus.valueOf(wording.status());
    fields =
        wording.headerTemplates().stream()
            .map(field -> new Field(AsciiString.of(field.name()), field.value()))
            .toArray(Field[]::new);
    body = wording.body();
    type = wording.type() == null ? null : AsciiString.of(wording.type());
  }

  public static CompiledResponse fixed(FixedResponse reply) {
    return new CompiledResponse(ResponseTemplate.fixed(reply));
  }

  public int status() {
    return status.code();
  }

  public LocalResponse answer(AdmissionDecision decision, LimitNames names, WorkerLoop loop) {
    return new LocalResponse(status, type, render(body, decision, names, loop.bodyScratch()));
  }

  public void writeFields(
      AdmissionDecision decision, LimitNames names, WorkerLoop loop, HeaderWriter head) {
    for (Field field : fields) {
      head.add(field.name, render(field.value, decision, names, loop.valueScratch()));
    }
  }

  private static AsciiString render(
      RefusalTemplate text, AdmissionDecision decision, LimitNames names, ByteBuilder scratch) {
    text.write(decision, names, scratch);
    return scratch.view();
  }

  /** Whether the policy gives this field, which then stands in place of Weir's own. */
  private boolean sets(AsciiString name) {
    for (Field field : fields) {
      if (HeaderNames.same(name, field.name)) {
        return true;
      }
    }
    return false;
  }

  /** A writer that leaves out the fields that the policy gives. */
  public HeaderWriter without(HeaderWriter head) {
    return fields.length == 0 ? head : new FilteringHeaderWriter(head, this::sets);
  }
}
