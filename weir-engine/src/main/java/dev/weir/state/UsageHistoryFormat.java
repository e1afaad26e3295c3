package dev.weir.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.scale.learn.UsageHistory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * A learning limit's history as lines of text: the format's version, the first step's start and the
 * steps' length in milliseconds, each value or {@code -} for a gap, and a checksum of all that.
 */
final class UsageHistoryFormat {
  /** Well above the longest history. */
  static final int MOST_BYTES = 1 << 20;

  private static final int VERSION = 1;
  private static final Pattern HEADER = Pattern.compile("weir-history ([0-9]{1,9})\n");
  private static final Pattern TIMES =
      Pattern.compile("start (-?[0-9]{1,15}) step ([1-9][0-9]{5,7})");
  private static final MathContext DIGITS = new MathContext(7);

  private UsageHistoryFormat() {}

  static byte[] write(UsageHistory history) {
    StringBuilder text = new StringBuilder("weir-history " + VERSION + "\n");
    text.append("start " + history.startMillis() + " step " + history.stepMillis() + "\n");
    for (double value : history.values()) {
      text.append(
          Double.isNaN(value)
              ? "-\n"
              : new BigDecimal(value, DIGITS).stripTrailingZeros().toPlainString() + "\n");
    }
    return text.append(checksum(text.toString())).toString().getBytes(ISO_8859_1);
  }

  static UsageHistory read(byte[] bytes)
      throws LimitFileFormat.DamagedLimitFileException, LimitFileFormat.NewerLimitFileException {
    String text = new String(bytes, ISO_8859_1);
    Matcher head = HEADER.matcher(text);
    if (!head.lookingAt()) {
      throw new LimitFileFormat.DamagedLimitFileException("it does not start as a history does");
    }
    if (Integer.parseInt(head.group(1)) > VERSION) {
      throw new LimitFileFormat.NewerLimitFileException();
    }
    String body = text.substring(0, text.lastIndexOf('\n', text.length() - 2) + 1);
    List<String> lines = body.lines().toList();
    Matcher times = TIMES.matcher(lines.size() < 2 ? "" : lines.get(1));
    if (!text.equals(body + checksum(body)) || !times.matches()) {
      throw new LimitFileFormat.DamagedLimitFileException("its checksum is wrong");
    }
    List<String> rows = lines.subList(2, lines.size());
    if (!rows.stream().allMatch(row -> row.matches("-|[0-9]{1,30}(\\.[0-9]+)?"))) {
      throw new LimitFileFormat.DamagedLimitFileException("a value is not a number");
    }
    double[] values =
        rows.stream()
            .mapToDouble(row -> row.equals("-") ? Double.NaN : Double.parseDouble(row))
            .toArray();
    long start = Long.parseLong(times.group(1));
    long step = Long.parseLong(times.group(2));
    return UsageHistory.empty(step).filledFrom(start, step, values, start + values.length * step);
  }

  private static String checksum(String body) {
    CRC32 crc = new CRC32();
    crc.update(body.getBytes(ISO_8859_1));
    return "crc32 %08x".formatted(crc.getValue()) + "\n";
  }
}
