package dev.weir.gateway.response;

import dev.weir.gateway.http.FilteringHeaderWriter;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.LocalResponse;
import dev.weir.gateway.transport.ByteBuilder;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.policy.FixedResponse;
import dev.weir.response.ResponsePlaceholderValues;
import dev.weir.response.ResponseTemplate;
import dev.weir.template.HeaderValueTemplate;
import dev.weir.template.TextTemplate;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** A {@code respond} or a {@code refusal}, ready to be sent. */
public final class CompiledResponse {

  private record TemplatedHeader(AsciiString name, HeaderValueTemplate value) {}

  private final HttpResponseStatus status;
  private final @Nullable AsciiString type;
  private final TemplatedHeader[] headers;
  private final TextTemplate body;

  public CompiledResponse(ResponseTemplate wording) {
    status = HttpResponseStatus.valueOf(wording.status());
    headers =
        wording.headerTemplates().stream()
            .map(header -> new TemplatedHeader(AsciiString.of(header.name()), header.value()))
            .toArray(TemplatedHeader[]::new);
    body = wording.body();
    type = wording.type() == null ? null : AsciiString.of(wording.type());
  }

  public static CompiledResponse fixed(FixedResponse reply) {
    return new CompiledResponse(ResponseTemplate.fixed(reply));
  }

  public int status() {
    return status.code();
  }

  /** Its body is good until the loop makes another. */
  public LocalResponse toResponse(ResponsePlaceholderValues values, WorkerEventLoop loop) {
    ByteBuilder scratch = loop.bodyScratch();
    values.writeBody(body, scratch);
    return new LocalResponse(status, type, scratch.view());
  }

  public void writeHeaders(ResponsePlaceholderValues values, HeaderWriter head) {
    for (TemplatedHeader header : headers) {
      String value = header.value.headerValue(values);
      if (value != null) {
        head.add(header.name, value);
      }
    }
  }

  /** Whether the policy gives this header, which then stands in place of Weir's own. */
  private boolean sets(AsciiString name) {
    for (TemplatedHeader header : headers) {
      if (HeaderNames.same(name, header.name)) {
        return true;
      }
    }
    return false;
  }

  /** A writer that leaves out the headers that the policy gives. */
  public HeaderWriter without(HeaderWriter head) {
    return headers.length == 0 ? head : new FilteringHeaderWriter(head, this::sets);
  }
}
