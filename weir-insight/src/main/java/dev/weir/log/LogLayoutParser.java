package dev.weir.log;

import dev.weir.log.LogLineLayout.LayoutVariable;
import dev.weir.log.LogLineLayout.VariableEnd;
import org.jspecify.annotations.Nullable;

/**
 * Reads the lines of one {@link LogLineLayout}. Whatever follows its last fixed text is ignored.
 */
final class LogLayoutParser implements LogLineParser {
  /** How often one line may give a variable a later end, so that no line costs much. */
  private static final int MOST_RETRIES = 200;

  private static final int LOCAL_TIME_LENGTH = "29/Jan/2025:00:00:13 +0000".length();
  private static final int ISO_TIME_LENGTH = "2025-01-29T00:00:13Z".length();

  private final LogLineLayout layout;
  private final LayoutVariable[] slots;
  private final int[] starts;
  private final int[] ends;
  private final LogLineOffsets parts;
  private final LogEntryBuilder entries;
  private final LogLineSkipReason misfit;
  private LogLineSkipReason failure;
  private String text = "";
  private int end;

  /** A parser that gives {@code misfit} as the failure of a line that does not have the layout. */
  LogLayoutParser(
      LogLineLayout layout,
      LogLineSkipReason misfit,
      LogLineOffsets parts,
      LogEntryBuilder entries) {
    this.layout = layout;
    this.slots = layout.slots().toArray(LayoutVariable[]::new);
    this.starts = new int[slots.length];
    this.ends = new int[slots.length];
    this.parts = parts;
    this.entries = entries;
    this.misfit = misfit;
    this.failure = misfit;
  }

  @Override
  public LogLineSkipReason failure() {
    return failure;
  }

  @Override
  public @Nullable LogEntry parse(String line, int start, int stop, long number) {
    text = line;
    end = stop;
    if (!line.startsWith(layout.opening(), start) || !fits(start + layout.opening().length())) {
      failure = misfit;
      return null;
    }
    parts.begin(line, layout.server(), layout.escaped());
    for (int i = 0; i < slots.length; i++) {
      LayoutVariable slot = slots[i];
      if (slot.role() != null) {
        parts.put(slot.role(), starts[i], ends[i]);
      } else if (slot.kept() != null) {
        parts.keep(slot.kept(), starts[i], ends[i]);
      }
    }
    LogEntry entry = entries.from(parts, number);
    failure = entries.failure();
    return entry;
  }

  /** Gives each slot its earliest end. Where one has none, an earlier text gets its next. */
  private boolean fits(int start) {
    int retries = 0;
    int at = start;
    int from = start;
    int i = 0;
    while (i < slots.length) {
      starts[i] = at;
      ends[i] = at > end ? -1 : endOf(i, at, from);
      if (ends[i] >= 0) {
        at = Math.min(ends[i] + slots[i].then().length(), end);
        from = at;
        i++;
        continue;
      }
      do {
        i--;
      } while (i >= 0 && !mayGrow(slots[i]));
      if (i < 0 || ++retries > MOST_RETRIES) {
        return false;
      }
      at = starts[i];
      from = ends[i] + 1;
    }
    return true;
  }

  private boolean mayGrow(LayoutVariable slot) {
    return slot.extent() == VariableEnd.TEXT && !(layout.escaped() && slot.then().startsWith("\""));
  }

  /** The first end from {@code from} on for a slot that starts at {@code at}, or -1. */
  private int endOf(int slot, int at, int from) {
    String then = slots[slot].then();
    int found =
        switch (slots[slot].extent()) {
          case WORD, TEXT -> find(then, at, from);
          case NUMBER -> find(then, at, at);
          case LIST -> listEnd(then, at);
          // A time is known by its first colon, which a user's name before it cannot hold.
          case LOCAL_TIME ->
              text.startsWith(":", at + "29/Jan/2025".length())
                  ? find(then, at, at + LOCAL_TIME_LENGTH)
                  : -1;
          case ISO_TIME ->
              text.startsWith(":", at + "2025-01-29T00".length())
                  ? find(then, at, at + ISO_TIME_LENGTH)
                  : -1;
          case REQUEST -> find(then, at, then.startsWith(" ") ? find(" HTTP/", at, at) + 1 : at);
          case BEFORE_PATH -> find("/", at, at);
          case BEFORE_QUERY -> pathEnd(slot, at);
          case QUESTION_MARK -> at < end && text.charAt(at) == '?' ? at + 1 : at;
        };
    if (found < 0 && slot == slots.length - 2 && slots[slot + 1].then().isEmpty()) {
      found = beforeEmptyEnding(then, from);
    }
    return slots[slot].extent() == VariableEnd.NUMBER && !isNumber(at, found) ? -1 : found;
  }

  /** A line loses its last spaces, and with them the place of an empty last variable. */
  private int beforeEmptyEnding(String then, int from) {
    String left = then.stripTrailing();
    int stop = end - left.length();
    return layout.server() == LogProducer.NGINX
            && left.length() < then.length()
            && stop >= from
            && text.startsWith(left, stop)
        ? stop
        : -1;
  }

  /** Without a query, nginx writes nothing for {@code $is_args} and may write a dash for it. */
  private int pathEnd(int slot, int at) {
    int stop = find(slots[Math.min(slot + 2, slots.length - 1)].then(), at, at);
    int mark = find("?", at, at);
    if (mark >= 0 && mark < stop) {
      return mark;
    }
    return stop > at && text.charAt(stop - 1) == '-' ? stop - 1 : stop;
  }

  private int listEnd(String then, int at) {
    int found = find(then, at, at);
    while (found > at && found < end) {
      boolean spaced =
          text.startsWith(", ", found - 1)
              || text.startsWith(" : ", found)
              || text.startsWith(" : ", found - 2);
      if (!spaced) {
        break;
      }
      found = find(then, at, found + 1);
    }
    return found;
  }

  private int find(String fixed, int at, int from) {
    if (fixed.isEmpty()) {
      return from <= end ? end : -1;
    }
    char first = fixed.charAt(0);
    int last = end - fixed.length();
    int found = text.indexOf(first, Math.max(at, from));
    while (found >= 0
        && found <= last
        && (!text.startsWith(fixed, found)
            || (first == '"' && layout.escaped() && LogEscapes.isEscaped(text, at, found)))) {
      found = text.indexOf(first, found + 1);
    }
    return found > last ? -1 : found;
  }

  private boolean isNumber(int start, int stop) {
    for (int at = start; at < stop; at++) {
      char c = text.charAt(at);
      if ((c < '0' || c > '9') && c != '.' && c != '-') {
        return false;
      }
    }
    return true;
  }
}
