package dev.weir.gateway.usage;

import io.netty.buffer.ByteBuf;
import io.netty.util.ByteProcessor;
import tools.jackson.core.JsonPointer;

/**
 * Finds the JSON in a body: one document, one for each line, or one in each server-sent event. The
 * first byte tells which, since a client often has a say in the response's {@code Content-Type}.
 */
final class JsonDocumentSplitter implements ByteProcessor {
  private static final String DATA = "data:";
  private static final String DONE = "[DONE]";

  private enum SplitterState {
    START,
    JSON,
    /** In an event stream, at a line's start or within what may be {@code data:}. */
    FIELD,
    DATA,
    OTHER_LINE
  }

  private final JsonPointerScanner json;
  private SplitterState state = SplitterState.START;
  private int matched;
  private boolean afterReturn;

  /** How much of the event's data is the start of {@code [DONE]}, or -1 if it is something else. */
  private int ofDone;

  private boolean saidDone;

  JsonDocumentSplitter(JsonPointer[] pointers) {
    json = new JsonPointerScanner(pointers);
  }

  void add(ByteBuf data) {
    data.forEachByte(this);
  }

  /** What the last whole document that had this pointer said there. */
  long amount(int pointer) {
    return json.amount(pointer);
  }

  /** Whether an event has said that none follows. Many clients hang up on reading it. */
  boolean saidDone() {
    return saidDone;
  }

  void close() {
    json.reset();
  }

  @Override
  public boolean process(byte next) {
    // Bytes are signed, so this passes over a byte order mark as well as white space.
    if (state == SplitterState.START && next > ' ') {
      state = next == '{' || next == '[' ? SplitterState.JSON : SplitterState.FIELD;
    }
    if (state == SplitterState.JSON) {
      if (next == '\n' && json.endsWithLine()) {
        json.reset();
      }
      json.add(next);
    } else if (state != SplitterState.START) {
      readEvents(next);
    }
    return true;
  }

  private void readEvents(byte next) {
    if (next == '\r' || next == '\n') {
      if (next == '\r' || !afterReturn) {
        endLine();
      }
    } else if (state == SplitterState.DATA) {
      watchForDone(next);
      json.add(next);
    } else if (state == SplitterState.FIELD && next != DATA.charAt(matched)) {
      state = SplitterState.OTHER_LINE;
    } else if (state == SplitterState.FIELD && ++matched == DATA.length()) {
      state = SplitterState.DATA;
    }
    afterReturn = next == '\r';
  }

  private void endLine() {
    if (state == SplitterState.FIELD && matched == 0) {
      json.reset();
      ofDone = 0;
    } else if (state == SplitterState.DATA) {
      json.add((byte) ' ');
    }
    state = SplitterState.FIELD;
    matched = 0;
  }

  private void watchForDone(byte next) {
    if (ofDone >= 0 && next != ' ') {
      ofDone = ofDone < DONE.length() && next == DONE.charAt(ofDone) ? ofDone + 1 : -1;
      saidDone = ofDone == DONE.length();
    }
  }
}
