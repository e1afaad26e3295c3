package dev.weir.gateway.answer;

import dev.weir.answer.LimitNames;
import dev.weir.answer.Template;
import dev.weir.answer.Wording;
import dev.weir.engine.Ticket;
import dev.weir.gateway.loop.Bytes;
import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.stream.Answer;
import dev.weir.gateway.stream.FilteredHead;
import dev.weir.gateway.stream.HeadWriter;
import dev.weir.gateway.stream.Names;
import dev.weir.policy.Reply;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;

/** A {@code respond} or a {@code refusal}, ready to be sent. */
public final class ReplyPlan {
  public static final ReplyPlan OVER_LIMIT = new ReplyPlan(Wording.OVER_LIMIT);
  public static final ReplyPlan MISSING_KEY = new ReplyPlan(Wording.MISSING_KEY);

  private record Field(AsciiString name, Template value) {}

  private final HttpResponseStatus status;
  private final @Nullable AsciiString type;
  private final Field[] fields;
  private final Template body;

  private ReplyPlan(Wording wording) {
    status = HttpResponseStatus.valueOf(wording.status());
    fields =
        wording.fields().stream()
            .map(field -> new Field(AsciiString.of(field.name()), field.value()))
            .toArray(Field[]::new);
    body = wording.body();
    type = wording.type() == null ? null : AsciiString.of(wording.type());
  }

  public static ReplyPlan fixed(Reply reply) {
    return new ReplyPlan(Wording.fixed(reply));
  }

  public static ReplyPlan maintenance(Reply reply) {
    return new ReplyPlan(Wording.maintenance(reply));
  }

  public static ReplyPlan refusal(Reply reply) {
    return new ReplyPlan(Wording.refusal(reply));
  }

  public int status() {
    return status.code();
  }

  public Answer answer(Ticket ticket, LimitNames names, Loop loop) {
    return new Answer(status, type, render(body, ticket, names, loop.bodyScratch()));
  }

  public void writeFields(Ticket ticket, LimitNames names, Loop loop, HeadWriter head) {
    for (Field field : fields) {
      head.add(field.name, render(field.value, ticket, names, loop.valueScratch()));
    }
  }

  private static AsciiString render(Template text, Ticket ticket, LimitNames names, Bytes scratch) {
    text.write(ticket, names, scratch);
    return scratch.view();
  }

  /** Whether the policy gives this field, which then stands in place of Weir's own. */
  private boolean sets(AsciiString name) {
    for (Field field : fields) {
      if (Names.same(name, field.name)) {
        return true;
      }
    }
    return false;
  }

  /** A writer that leaves out the fields that the policy gives. */
  public HeadWriter without(HeadWriter head) {
    return fields.length == 0 ? head : new FilteredHead(head, this::sets);
  }
}
